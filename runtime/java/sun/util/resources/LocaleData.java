package sun.util.resources;

import cortado.library.locale.Shelf;
import java.util.Enumeration;
import java.util.Locale;
import java.util.ResourceBundle;
import sun.util.locale.provider.LocaleProviderAdapter;

/** Gives the JDK's locale providers their data. Each shelf has a class, so that only those in use are stocked. */
public class LocaleData {
    private static final String TEXT = "sun.text.resources";
    private static final String UTIL = "sun.util.resources";

    private final LocaleProviderAdapter.Type type;

    public LocaleData(LocaleProviderAdapter.Type type) {
        this.type = type;
    }

    public ResourceBundle getNumberFormatData(Locale locale) {
        return Numbers.SHELF.bundle(type, locale);
    }

    public ResourceBundle getDateFormatData(Locale locale) {
        return Dates.SHELF.bundle(type, locale);
    }

    public ResourceBundle getCalendarData(Locale locale) {
        return Weeks.SHELF.bundle(type, locale);
    }

    public OpenListResourceBundle getCurrencyNames(Locale locale) {
        return (OpenListResourceBundle) Currencies.SHELF.bundle(type, locale);
    }

    public OpenListResourceBundle getLocaleNames(Locale locale) {
        return (OpenListResourceBundle) Languages.SHELF.bundle(type, locale);
    }

    public TimeZoneNamesBundle getTimeZoneNames(Locale locale) {
        return (TimeZoneNamesBundle) Zones.SHELF.bundle(type, locale);
    }

    public ResourceBundle getCollationData(Locale locale) {
        return Collation.SHELF.bundle(type, locale);
    }

    public ResourceBundle getBreakIteratorInfo(Locale locale) {
        return Breaks.SHELF.bundle(type, locale);
    }

    public ResourceBundle getBreakIteratorResources(Locale locale) {
        ResourceBundle names = getBreakIteratorInfo(locale);
        return new ResourceBundle() {
            @Override
            protected Object handleGetObject(String key) {
                return Breaks.SHELF.file(names.getString(key));
            }

            @Override
            public Enumeration<String> getKeys() {
                return names.getKeys();
            }
        };
    }

    private static final class Numbers {
        static final Shelf SHELF = new Shelf(TEXT, "FormatData", key -> key.contains("Number"));
    }

    private static final class Dates {
        static final Shelf SHELF = new Shelf(TEXT, "FormatData", key -> !key.contains("Number"));
    }

    private static final class Weeks {
        static final Shelf SHELF = new Shelf(UTIL, "CalendarData", key -> true);
    }

    private static final class Currencies {
        static final Shelf SHELF = new Shelf(UTIL, "CurrencyNames", key -> true);
    }

    private static final class Languages {
        static final Shelf SHELF = new Shelf(UTIL, "LocaleNames", key -> true);
    }

    private static final class Zones {
        static final Shelf SHELF = new Shelf(UTIL, "TimeZoneNames", key -> true);
    }

    private static final class Collation {
        static final Shelf SHELF = new Shelf(TEXT, "CollationData", key -> true);
    }

    private static final class Breaks {
        static final Shelf SHELF = new Shelf(TEXT, "BreakIteratorInfo", key -> true);
    }
}
