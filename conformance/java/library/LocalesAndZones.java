// Numbers, dates, names, collation and breaks in the locales that the program names; every time zone; case mapping.
// ci: no
// stress: no
import java.text.BreakIterator;
import java.text.Collator;
import java.text.DateFormat;
import java.text.MessageFormat;
import java.text.Normalizer;
import java.text.NumberFormat;
import java.text.ParseException;
import java.text.SimpleDateFormat;
import java.time.Instant;
import java.time.ZoneId;
import java.time.chrono.HijrahDate;
import java.time.chrono.JapaneseDate;
import java.time.format.DateTimeFormatter;
import java.time.format.FormatStyle;
import java.time.temporal.WeekFields;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.ListResourceBundle;
import java.util.Locale;
import java.util.ResourceBundle;
import java.util.TimeZone;
import java.util.TreeSet;

public class LocalesAndZones {
    static final Instant SUMMER = Instant.parse("2021-07-04T15:06:07Z");

    /** It must not be made at build time, before the locales are known. */
    static final NumberFormat SWISS = NumberFormat.getInstance(new Locale("de", "CH"));

    public static class Words extends ListResourceBundle {
        @Override
        protected Object[][] getContents() {
            return new Object[][] {{"files", "{0,number} files on {1,date,long}"}, {"name", "plain"}};
        }
    }

    public static class Words_de extends ListResourceBundle {
        @Override
        protected Object[][] getContents() {
            return new Object[][] {{"files", "{0,number} Dateien am {1,date,long}"}};
        }
    }

    static void describe(Locale locale) {
        Date date = Date.from(SUMMER);
        System.out.println(locale + " " + locale.getDisplayName() + " " + locale.getDisplayName(locale) + " " + WeekFields.of(locale));
        System.out.println(String.format(locale, "%,.2f ", -1234567.891) + NumberFormat.getCurrencyInstance(locale).format(-1234.5) + " "
                + NumberFormat.getPercentInstance(locale).format(0.25) + " " + Currency.getInstance("JPY").getDisplayName(locale) + " "
                + NumberFormat.getCompactNumberInstance(locale, NumberFormat.Style.LONG).format(2_500_000));
        System.out.println(DateFormat.getDateTimeInstance(DateFormat.FULL, DateFormat.FULL, locale).format(date) + " | "
                + DateTimeFormatter.ofLocalizedDateTime(FormatStyle.LONG).withLocale(locale).format(SUMMER.atZone(ZoneId.of("Asia/Kolkata")))
                + " | " + DateTimeFormatter.ofPattern("GGGG QQQQ LLL B", locale).format(SUMMER.atZone(ZoneId.systemDefault())));
        TreeSet<String> sorted = new TreeSet<>(Collator.getInstance(locale));
        sorted.addAll(List.of("Zebra", "\u00e4rm", "\u00e5r", "arm", "\u00f1u", "nz"));
        ResourceBundle words = ResourceBundle.getBundle("LocalesAndZones$Words", locale);
        System.out.println(sorted + words.getString("name") + new MessageFormat(words.getString("files"), locale).format(new Object[] {12345, date}));
    }

    public static void main(String[] args) throws ParseException {
        Locale.setDefault(Locale.US);
        TimeZone.setDefault(TimeZone.getTimeZone("Europe/Paris"));
        for (Locale locale : List.of(Locale.ROOT, Locale.US, Locale.UK, Locale.GERMANY, Locale.TAIWAN, Locale.forLanguageTag("es-MX"),
                new Locale("no", "NO"), new Locale("ja", "JP", "JP"))) {
            describe(locale);
        }
        System.out.println(SWISS.format(1234567.5) + " " + Date.from(SUMMER) + " " + new SimpleDateFormat("y-M-d H:m z").parse("2020-1-2 3:4 PST").getTime());
        System.out.println(JapaneseDate.from(SUMMER.atZone(ZoneId.of("UTC"))) + " " + HijrahDate.from(SUMMER.atZone(ZoneId.of("UTC"))));
        int rules = 0;
        int names = 0;
        for (String id : new TreeSet<>(ZoneId.getAvailableZoneIds())) {
            TimeZone zone = TimeZone.getTimeZone(id);
            rules = 31 * rules + ZoneId.of(id).getRules().getOffset(SUMMER).getTotalSeconds() + zone.getOffset(0);
            names = 31 * names + (zone.getDisplayName(true, TimeZone.SHORT) + zone.getDisplayName(Locale.GERMANY)).hashCode();
        }
        System.out.println(rules + " " + names);
        BreakIterator breaks = BreakIterator.getWordInstance();
        breaks.setText("It's 3.5 km, e\u0301h?");
        for (int end = breaks.next(); end != BreakIterator.DONE; end = breaks.next()) System.out.print(end + " ");
        int cases = 0;
        for (int codePoint = 0; codePoint <= 0x1ffff; codePoint++) {
            cases = 31 * cases + 7 * Character.toUpperCase(codePoint) + Character.toLowerCase(codePoint)
                    + Character.toString(codePoint).toUpperCase(Locale.ROOT).hashCode();
        }
        System.out.println(cases + " " + Normalizer.normalize("\ufb01e\u0301", Normalizer.Form.NFKC) + " " + Character.getName(0x1f50b));
    }
}
