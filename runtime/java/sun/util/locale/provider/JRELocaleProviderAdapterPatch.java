package sun.util.locale.provider;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.library.Catalogue;
import cortado.library.locale.Coverage;

@Patch
final class JRELocaleProviderAdapterPatch {
    @Replace
    private static String createSupportedLocaleString(String kind) {
        Catalogue.requireRunTime();
        return Coverage.INCLUDED.compatTags(kind);
    }
}
