package sun.util.locale.provider;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.library.Catalogue;
import sun.util.cldr.CLDRLocaleProviderAdapter;
import sun.util.locale.provider.LocaleProviderAdapter.Type;

@Patch
final class LocaleProviderAdapterPatch {
    /** As in the JDK, a source of data that is not there gives null. */
    @Replace
    public static LocaleProviderAdapter forType(Type type) {
        Catalogue.requireRunTime();
        return type == Type.CLDR ? Adapters.CLDR : type == Type.JRE ? Adapters.COMPAT
                : type == Type.FALLBACK ? Adapters.ROOT : null;
    }

    private static final class Adapters {
        static final LocaleProviderAdapter CLDR = new CLDRLocaleProviderAdapter();
        static final LocaleProviderAdapter COMPAT = new JRELocaleProviderAdapter();
        static final LocaleProviderAdapter ROOT = new FallbackLocaleProviderAdapter();
    }
}
