package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.runtime.classfile.Names;
import java.util.HashMap;

/** {@link String#intern}: the image's own strings first, then those that were interned at run time. */
public final class InternedStrings {
    private static final HashMap<String, String> ADDED = new HashMap<>();

    /** Firmware has these instead. They take far less room, but are slow for texts that are made to collide. */
    private static final Names FEW = new Names();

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
        synchronized (Build.IN_FIRMWARE ? FEW : ADDED) {
            if (Parts.modules() && (Build.IN_FIRMWARE ? FEW.find(text) < 0 : !ADDED.containsKey(text))) {
                String literal = (String) Images.find(ModuleImage.key(ModuleImage.STRING, text));
                if (literal != null) {
                    return literal;
                }
            }
            if (Build.IN_FIRMWARE) {
                return FEW.text(FEW.number(text));
            }
            String earlier = ADDED.putIfAbsent(text, text);
            return earlier == null ? text : earlier;
        }
    }

    private static String imageString(int index) {
        return (String) Image.strings.loadWord(index * WORD_BYTES).toObject();
    }
}
