package java.text;

import cortado.annotation.Alias;
import cortado.annotation.Has;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import java.text.spi.NumberFormatProvider;
import java.util.Locale;

/** All kinds of format go through one switch, and the compact one needs streams and regular expressions. */
@Patch
final class NumberFormatPatch {
    @Alias
    @Needs("compact-numbers")
    public static native NumberFormat getCompactNumberInstance();

    @Alias
    @Needs("compact-numbers")
    public static native NumberFormat getCompactNumberInstance(Locale locale, NumberFormat.Style style);

    @Redirect("java.text.spi.NumberFormatProvider.getCompactNumberInstance")
    private static NumberFormat compact(NumberFormatProvider provider, Locale locale, NumberFormat.Style style) {
        return hasCompactNumbers() ? provider.getCompactNumberInstance(locale, style) : null;
    }

    @Has("compact-numbers")
    private static native boolean hasCompactNumbers();
}
