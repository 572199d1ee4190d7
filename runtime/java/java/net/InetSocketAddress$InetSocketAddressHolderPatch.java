package java.net;

import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Since;
import cortado.runtime.Ascii;
import java.util.Locale;
import sun.util.locale.LocaleUtils;

/** Names of hosts ignore the case of ASCII only (RFC 4343), so Unicode's tables are not needed. */
@Patch
final class InetSocketAddress$InetSocketAddressHolderPatch {
    @Redirect("java.lang.String.equalsIgnoreCase")
    private static boolean isSameName(String first, String second) {
        return second != null && LocaleUtils.caseIgnoreMatch(first, second);
    }

    @Redirect("java.lang.String.toLowerCase")
    @Before(21)
    private static String toLowerCase(String name) {
        return Ascii.toLowerCase(name);
    }

    @Redirect("java.lang.String.toLowerCase")
    @Since(21)
    private static String toLowerCase(String name, Locale root) {
        return Ascii.toLowerCase(name);
    }
}
