package sun.util.cldr;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.library.locale.CanonicalZones;
import cortado.library.locale.Coverage;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.StringTokenizer;
import sun.util.locale.provider.JRELocaleProviderAdapter;

/** Knows only the program's locales. */
@Patch
final class CLDRLocaleProviderAdapterPatch extends JRELocaleProviderAdapter {
    @Replace
    public CLDRLocaleProviderAdapterPatch() {}

    @Replace
    @Override
    protected Set<String> createLanguageTagSet(String kind) {
        Set<String> tags = new HashSet<>();
        for (StringTokenizer all = new StringTokenizer(Coverage.INCLUDED.cldrTags()); all.hasMoreTokens(); ) {
            tags.add(all.nextToken());
        }
        return tags;
    }

    @Replace
    public Optional<String> canonicalTZID(String id) {
        return Optional.ofNullable(CanonicalZones.of(id));
    }

    @Replace
    private static Locale applyAliases(Locale locale) {
        return Coverage.INCLUDED.resolve(locale);
    }

    @Replace
    private static Locale getParentLocale(Locale locale) {
        return Coverage.INCLUDED.irregularParent(locale);
    }
}
