package sun.util.cldr;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.library.locale.Placeholders;

/** Does without regular expressions and MessageFormat. */
@Patch
final class CLDRTimeZoneNameProviderImplPatch {
    @Redirect("java.lang.String.replaceAll")
    private static String replace(String city, String underscore, String space) {
        return city.replace(underscore, space);
    }

    /** The pattern is a letter and a plus, and the replacement has backslashes only as escapes. */
    @Redirect("java.lang.String.replaceFirst")
    private static String replaceRun(String text, String pattern, String replacement) {
        int start = text.indexOf(pattern.charAt(0));
        int end = start;
        while (end >= 0 && end < text.length() && text.charAt(end) == pattern.charAt(0)) {
            end++;
        }
        return start < 0 ? text : text.substring(0, start) + replacement.replace("\\", "") + text.substring(end);
    }

    @Redirect("java.text.MessageFormat.format")
    private static String fill(String pattern, Object[] values) {
        return Placeholders.fill(pattern, values);
    }
}
