package sun.util.locale.provider;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;

@Patch
final class CalendarNameProviderImplPatch {
    /** It drops one word from a key. */
    @Redirect("java.lang.String.replaceFirst")
    private static String replace(String key, String word, String replacement) {
        return key.replace(word, replacement);
    }
}
