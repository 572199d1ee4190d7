package java.util;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class LocalePatch {
    @Alias private static volatile Locale defaultDisplayLocale;
    @Alias private static volatile Locale defaultFormatLocale;

    @Alias
    static native Locale initDefault(Locale.Category category);

    @Replace
    private static Locale getDisplayLocale() {
        return defaultDisplayLocale = Initial.DISPLAY;
    }

    @Replace
    private static Locale getFormatLocale() {
        return defaultFormatLocale = Initial.FORMAT;
    }

    /** Worked out at build time, which keeps the parser of locales out of the program. */
    private static final class Initial {
        static final Locale DISPLAY = initDefault(Locale.Category.DISPLAY);
        static final Locale FORMAT = initDefault(Locale.Category.FORMAT);
    }
}
