package cortado.library.locale;

import cortado.runtime.Build;
import java.util.ListResourceBundle;
import java.util.ListResourceBundlePatch;
import java.util.Locale;
import sun.util.resources.BundleContents;

/** Reads the JDK's locale data, at build time. */
final class JdkBundles {
    private JdkBundles() {}

    /**
     * The keys and values that a locale has of its own; null if it has no bundle.
     *
     * @param folder the package of the root locale's bundle
     */
    static Object[][] contents(String folder, String kind, Locale locale) {
        String name = kind + suffix(locale);
        if (!folder.endsWith(".cldr")) {
            // These borrow from another region through the locale providers, which do not run at build time.
            name = name.replace("_zh_HK", "_zh_TW").replace("CurrencyNames_zh_SG", "CurrencyNames_zh_CN");
        }
        Object bundle = Build.instantiate(packageOf(folder, locale) + "." + name);
        if (bundle instanceof ListResourceBundle list) {
            return ListResourceBundlePatch.contentsOf(list);
        }
        return bundle == null ? null : BundleContents.of(bundle);
    }

    /** English is in the base module, and all else in a package below. */
    static String packageOf(String folder, Locale locale) {
        return switch (suffix(locale)) {
            case "", "_en", "_en_US", "_en_US_POSIX" -> folder;
            default -> folder + ".ext";
        };
    }

    private static String suffix(Locale locale) {
        return locale.getLanguage().isEmpty() ? "" : "_" + Selection.tagOf(locale).replace('-', '_');
    }
}
