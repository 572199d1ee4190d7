package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import java.util.HashMap;

/** {@link String#intern}: the image's own strings first, then those that were interned at run time. */
public final class InternedStrings {
    private static final HashMap<String, String> ADDED = new HashMap<>();

    private InternedStrings() {}

    public static String intern(String text) {
        int hash = text.hashCode();
        int low = 0;
        for (int high = Image.stringCount; low < high; ) {
            int middle = (low + high) >>> 1;
            if (imageString(middle).hashCode() < hash) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        for (; low < Image.stringCount && imageString(low).hashCode() == hash; low++) {
            if (imageString(low).equals(text)) {
                return imageString(low);
            }
        }
        synchronized (ADDED) {
            if (Parts.modules() && !ADDED.containsKey(text)) {
                String literal = (String) Images.find(ModuleImage.key(ModuleImage.STRING, text));
                if (literal != null) {
                    return literal;
                }
            }
            String earlier = ADDED.putIfAbsent(text, text);
            return earlier == null ? text : earlier;
        }
    }

    private static String imageString(int index) {
        return (String) Image.strings.loadWord(index * WORD_BYTES).toObject();
    }
}
