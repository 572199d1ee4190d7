package sun.util.locale;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;

@Patch
final class InternalLocaleBuilderPatch {
    /** Its patterns are plain separators. */
    @Redirect("java.lang.String.replaceAll")
    private static String replace(String text, String separator, String replacement) {
        return text.replace(separator, replacement);
    }
}
