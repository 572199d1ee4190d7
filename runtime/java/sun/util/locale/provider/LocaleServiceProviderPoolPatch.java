package sun.util.locale.provider;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.library.PlainLogger;

@Patch
final class LocaleServiceProviderPoolPatch {
    @Redirect("java.lang.System.getLogger")
    private static System.Logger logger(String name) {
        return new PlainLogger(name);
    }
}
