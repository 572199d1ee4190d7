package java.time.format;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.StringTokenizer;
import java.util.concurrent.ConcurrentHashMap;
import sun.util.locale.provider.CalendarDataUtility;
import sun.util.locale.provider.LocaleProviderAdapter;

/** Any pattern of dates might have a period of the day, so reading their rules must not take regular expressions. */
@Patch(replacesInitializer = true)
final class DateTimeFormatterBuilder$DayPeriodPatch {
    private static final int NOON = 12;

    @Alias private static final Map<Locale, Map<Object, Long>> DAYPERIOD_CACHE = new ConcurrentHashMap<>();

    @Alias
    private static final Comparator<DateTimeFormatterBuilder$DayPeriodPatch> DPCOMPARATOR =
            Comparator.comparingLong(DateTimeFormatterBuilder$DayPeriodPatch::duration);

    @Alias
    private DateTimeFormatterBuilder$DayPeriodPatch(long fromMinute, long toMinute, long index) {}

    @Alias
    private native long duration();

    @Alias
    static native long mapToIndex(String name);

    @Replace
    static Map<Object, Long> getDayPeriodMap(Locale locale) {
        Map<Object, Long> periods = DAYPERIOD_CACHE.get(locale);
        if (periods == null) {
            Locale region = CalendarDataUtility.findRegionOverride(locale);
            periods = parse(LocaleProviderAdapter.getResourceBundleBased().getLocaleResources(region).getRules()[1]);
            DAYPERIOD_CACHE.put(locale, periods);
        }
        return periods;
    }

    /** The rules are such as "noon:12:00;morning1:06:00-12:00". */
    private static Map<Object, Long> parse(String rules) {
        Map<Object, Long> periods = new ConcurrentHashMap<>();
        for (StringTokenizer all = new StringTokenizer(rules, ";"); all.hasMoreTokens(); ) {
            String rule = all.nextToken();
            int from = rule.indexOf(':') + 1;
            int to = Math.max(rule.indexOf('-') + 1, from);
            add(periods, hourAt(rule, from), hourAt(rule, to), mapToIndex(rule.substring(0, from - 1)));
        }
        add(periods, 0, NOON, mapToIndex("am"));
        add(periods, NOON, 2 * NOON, mapToIndex("pm"));
        return periods;
    }

    private static int hourAt(String rule, int start) {
        return Integer.parseInt(rule.substring(start, start + 2));
    }

    private static void add(Map<Object, Long> periods, int fromHour, int toHour, long index) {
        periods.putIfAbsent(new DateTimeFormatterBuilder$DayPeriodPatch(60 * fromHour, 60 * toHour, index), index);
    }
}
