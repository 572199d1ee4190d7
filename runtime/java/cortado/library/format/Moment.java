package cortado.library.format;

import cortado.library.Features;
import cortado.library.locale.NumberSymbols;
import java.text.DateFormatSymbols;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Calendar;
import java.util.Date;
import java.util.IllegalFormatConversionException;
import java.util.Locale;
import java.util.TimeZone;

/** A date or a time, as the letters after {@code %t} see it. */
abstract class Moment {
    private final Locale locale;

    private Moment(Locale locale) {
        this.locale = locale;
    }

    static Moment of(Specifier specifier, Object argument, Locale locale) {
        Calendar calendar;
        if (argument instanceof TemporalAccessor temporal) {
            return new OfTemporal(temporal, locale);
        } else if (argument instanceof Calendar given) {
            calendar = (Calendar) given.clone();
            calendar.setLenient(true);
        } else if (argument instanceof Long || argument instanceof Date) {
            calendar = Calendar.getInstance(locale == null ? Locale.US : locale);
            calendar.setTimeInMillis(argument instanceof Date date ? date.getTime() : (Long) argument);
        } else {
            throw specifier.misfit(argument);
        }
        return new OfCalendar(calendar, locale);
    }

    /** The number behind a letter. Weekdays count from Sunday as 1, months from 1, and offsets are in minutes. */
    abstract long value(char letter);

    abstract String zoneName();

    final String part(char letter) {
        return switch (letter) {
            case 'R' -> parts("H:M");
            case 'T' -> parts("H:M:S");
            case 'r' -> parts("I:M:S ") + part('p').toUpperCase(Conversions.orDefault(locale));
            case 'D' -> parts("m/d/y");
            case 'F' -> parts("Y-m-d");
            case 'c' -> parts("a b d T Z Y");
            case 'Z' -> zoneName();
            case 'z' -> offset(value(letter));
            case 'p' -> symbols().getAmPmStrings()[(int) value(letter)].toLowerCase(Conversions.orDefault(locale));
            case 'A' -> symbols().getWeekdays()[(int) value(letter)];
            case 'a' -> symbols().getShortWeekdays()[(int) value(letter)];
            case 'B' -> symbols().getMonths()[(int) value(letter) - 1];
            case 'b', 'h' -> symbols().getShortMonths()[(int) value(letter) - 1];
            case 'C' -> digits(value(letter) / 100, 2);
            case 'y' -> digits(value(letter) % 100, 2);
            case 'k', 'l', 'e', 's', 'Q' -> digits(value(letter), 1);
            case 'L', 'j' -> digits(value(letter), 3);
            case 'Y' -> digits(value(letter), 4);
            case 'N' -> digits(value(letter), 9);
            default -> digits(value(letter), 2);
        };
    }

    final String nameOf(TimeZone zone, boolean isDaylight) {
        return zone.getDisplayName(isDaylight, TimeZone.SHORT, locale == null ? Locale.US : locale);
    }

    private static void requireZoneNames() {
        if (!Features.USED.formatZoneNames) {
            throw Features.leftOut("-Dcortado.with=format-dates");
        }
    }

    private String parts(String layout) {
        StringBuilder text = new StringBuilder();
        for (char unit : layout.toCharArray()) {
            text.append(unit >= 'A' ? part(unit) : String.valueOf(unit));
        }
        return text.toString();
    }

    private String offset(long minutes) {
        return (minutes < 0 ? "-" : "+") + digits(Math.abs(minutes) / 60 * 100 + Math.abs(minutes) % 60, 4);
    }

    private String digits(long value, int least) {
        String plain = Long.toString(value);
        NumberSymbols symbols = NumberSymbols.of(locale);
        StringBuilder text = new StringBuilder();
        for (int i = Math.min(plain.length() - least, 0); i < plain.length(); i++) {
            // As in the JDK, a minus moves with the digits.
            text.append((char) (symbols.zero + (i < 0 ? 0 : plain.charAt(i) - '0')));
        }
        return text.toString();
    }

    private DateFormatSymbols symbols() {
        return DateFormatSymbols.getInstance(locale == null ? Locale.US : locale);
    }

    private static final class OfCalendar extends Moment {
        private final Calendar calendar;

        OfCalendar(Calendar calendar, Locale locale) {
            super(locale);
            this.calendar = calendar;
        }

        @Override
        long value(char letter) {
            return switch (letter) {
                case 'H', 'k' -> calendar.get(Calendar.HOUR_OF_DAY);
                case 'I', 'l' -> (calendar.get(Calendar.HOUR_OF_DAY) + 11) % 12 + 1;
                case 'M' -> calendar.get(Calendar.MINUTE);
                case 'S' -> calendar.get(Calendar.SECOND);
                case 'L' -> calendar.get(Calendar.MILLISECOND);
                case 'N' -> calendar.get(Calendar.MILLISECOND) * 1_000_000;
                case 'Q' -> calendar.getTimeInMillis();
                case 's' -> calendar.getTimeInMillis() / 1000;
                case 'p' -> calendar.get(Calendar.AM_PM);
                case 'z' -> (calendar.get(Calendar.ZONE_OFFSET) + calendar.get(Calendar.DST_OFFSET)) / 60_000;
                case 'A', 'a' -> calendar.get(Calendar.DAY_OF_WEEK);
                case 'd', 'e' -> calendar.get(Calendar.DAY_OF_MONTH);
                case 'j' -> calendar.get(Calendar.DAY_OF_YEAR);
                case 'C', 'y', 'Y' -> calendar.get(Calendar.YEAR);
                default -> calendar.get(Calendar.MONTH) + 1;
            };
        }

        @Override
        String zoneName() {
            requireZoneNames();
            return nameOf(calendar.getTimeZone(), calendar.get(Calendar.DST_OFFSET) != 0);
        }
    }

    private static final class OfTemporal extends Moment {
        private final TemporalAccessor temporal;

        OfTemporal(TemporalAccessor temporal, Locale locale) {
            super(locale);
            this.temporal = temporal;
        }

        @Override
        long value(char letter) {
            try {
                return switch (letter) {
                    case 'H', 'k' -> temporal.get(ChronoField.HOUR_OF_DAY);
                    case 'I', 'l' -> temporal.get(ChronoField.CLOCK_HOUR_OF_AMPM);
                    case 'M' -> temporal.get(ChronoField.MINUTE_OF_HOUR);
                    case 'S' -> temporal.get(ChronoField.SECOND_OF_MINUTE);
                    case 'L' -> temporal.get(ChronoField.MILLI_OF_SECOND);
                    case 'N' -> temporal.isSupported(ChronoField.NANO_OF_SECOND)
                            ? temporal.get(ChronoField.NANO_OF_SECOND)
                            : temporal.get(ChronoField.MILLI_OF_SECOND) * 1_000_000;
                    case 'Q' -> temporal.getLong(ChronoField.INSTANT_SECONDS) * 1000
                            + temporal.getLong(ChronoField.MILLI_OF_SECOND);
                    case 's' -> temporal.getLong(ChronoField.INSTANT_SECONDS);
                    case 'p' -> temporal.get(ChronoField.AMPM_OF_DAY);
                    case 'z' -> temporal.get(ChronoField.OFFSET_SECONDS) / 60;
                    case 'A', 'a' -> temporal.get(ChronoField.DAY_OF_WEEK) % 7 + 1;
                    case 'd', 'e' -> temporal.get(ChronoField.DAY_OF_MONTH);
                    case 'j' -> temporal.get(ChronoField.DAY_OF_YEAR);
                    case 'C', 'y', 'Y' -> temporal.get(ChronoField.YEAR_OF_ERA);
                    default -> temporal.get(ChronoField.MONTH_OF_YEAR);
                };
            } catch (DateTimeException absent) {
                throw new IllegalFormatConversionException(letter, temporal.getClass());
            }
        }

        @Override
        String zoneName() {
            requireZoneNames();
            ZoneId zone = temporal.query(TemporalQueries.zone());
            if (zone == null) {
                throw new IllegalFormatConversionException('Z', temporal.getClass());
            }
            if (zone instanceof ZoneOffset || !temporal.isSupported(ChronoField.INSTANT_SECONDS)) {
                return zone.getId();
            }
            return nameOf(TimeZone.getTimeZone(zone.getId()),
                    zone.getRules().isDaylightSavings(Instant.from(temporal)));
        }
    }
}
