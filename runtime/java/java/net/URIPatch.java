package java.net;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import java.text.Normalizer;
import jdk.internal.icu.text.Normalizer2;

@Patch
final class URIPatch {
    /** A URI only ever asks for NFC. {@link Normalizer} would keep the other forms, and the tables of Unicode 3.2. */
    @Redirect("java.text.Normalizer.normalize")
    private static String compose(CharSequence text, Normalizer.Form form) {
        return Normalizer2.getNFCInstance().normalize(text.toString());
    }
}
