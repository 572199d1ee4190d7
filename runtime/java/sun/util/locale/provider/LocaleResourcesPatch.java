package sun.util.locale.provider;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.library.locale.Placeholders;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TimeZone;
import sun.util.resources.LocaleData;
import sun.util.resources.TimeZoneNamesBundle;

/** Does without regular expressions, streams and MessageFormat. */
@Patch
final class LocaleResourcesPatch {
    /** The ID, then long and short names for standard, daylight and either time. */
    private static final int ZONE_NAMES = 7;

    @Alias private Locale locale;
    @Alias private LocaleData localeData;
    @Alias private LocaleProviderAdapter.Type type;

    /** The zones with names of their own come first, since a parser takes the first that matches. */
    @Replace
    String[][] getZoneStrings() {
        TimeZoneNamesBundle bundle = localeData.getTimeZoneNames(locale);
        List<String[]> zones = new ArrayList<>();
        Set<String> unnamed = new HashSet<>(Arrays.asList(TimeZone.getAvailableIDs()));
        for (String key : bundle.keySet()) {
            if (bundle.getObject(key) instanceof String[] names) {
                zones.add(names);
                unnamed.remove(key);
            }
        }
        for (String id : unnamed) {
            if (type == LocaleProviderAdapter.Type.CLDR && !id.startsWith("Etc/GMT") && !id.startsWith("GMT")
                    && !id.startsWith("SystemV")) {
                String canonical = TimeZoneNameUtility.canonicalTZID(id).orElse(id);
                String[] names =
                        bundle.containsKey(canonical) ? bundle.getStringArray(canonical) : new String[ZONE_NAMES];
                names[0] = id;
                zones.add(names);
            }
        }
        return zones.toArray(new String[zones.size()][]);
    }

    @Redirect("java.lang.String.replaceAll")
    private static String doubleQuotes(String pattern, String quote, String twoQuotes) {
        return pattern.replace(quote, twoQuotes);
    }

    @Redirect("java.text.MessageFormat.format")
    private static String fill(String pattern, Object[] values) {
        return Placeholders.fill(pattern, values);
    }
}
