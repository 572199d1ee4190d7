package java.util.regex;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import java.text.Normalizer;

@Patch
final class Pattern$NFCCharPropertyPatch {
    @Redirect("java.text.Normalizer.normalize")
    private static String normalize(CharSequence text, Normalizer.Form form) {
        return PatternPatch.normalizeInput(text, form);
    }
}
