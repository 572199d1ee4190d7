// Random format strings, well formed or not, on every kind of argument and in several locales.
// An argument sets the number of rounds, and prints each result in place of a hash.
// stress: no
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Formattable;
import java.util.GregorianCalendar;
import java.util.IllegalFormatException;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.TimeZone;

public class FormatStrings {
    static final SplittableRandom RANDOM = new SplittableRandom(7);
    static final Locale[] LOCALES = {
        null, Locale.ROOT, Locale.US, Locale.FRANCE, new Locale("de", "CH"), new Locale("ar", "EG"),
        new Locale("en", "US", "POSIX"), Locale.forLanguageTag("en-u-nu-deva"),
    };

    static char pick(String choices) {
        return choices.charAt(RANDOM.nextInt(choices.length()));
    }

    static Object argument(char conversion) {
        long number = RANDOM.nextLong() >> RANDOM.nextInt(64);
        int kind = RANDOM.nextInt(12) == 0 ? RANDOM.nextInt(18)
                : "doxXcC".indexOf(conversion) >= 0 ? RANDOM.nextInt(5) : conversion == 't' ? RANDOM.nextInt(10, 13) : RANDOM.nextInt(5, 10);
        return switch (kind) {
            case 0 -> (byte) number;
            case 1 -> (short) number;
            case 2 -> (int) number;
            case 3 -> "cC".indexOf(conversion) >= 0 ? (Object) (char) number : (Object) number;
            case 4 -> BigInteger.valueOf(number).pow(RANDOM.nextInt(3));
            case 5 -> Double.longBitsToDouble(RANDOM.nextBoolean() ? number : RANDOM.nextLong());
            case 6 -> number / Math.pow(10, RANDOM.nextInt(20));
            case 7 -> (float) (number % 4000) / 8;
            case 8 -> new double[] {0, -0.0, 1 / 0.0, -1 / 0.0, Double.MAX_VALUE, 9.9999995, 0.000099999999, 999999.5}[RANDOM.nextInt(8)];
            case 9 -> BigDecimal.valueOf(number, RANDOM.nextInt(-4, 20));
            case 10 -> ZonedDateTime.of(1990, 1, 1, 0, 0, 0, 12_345_678, ZoneId.of("America/St_Johns")).plusSeconds(number % 2_000_000_000);
            case 11 -> LocalDate.ofEpochDay(number % 900_000);
            case 12 -> {
                Calendar calendar = new GregorianCalendar(TimeZone.getTimeZone("Europe/Lisbon"));
                calendar.setTimeInMillis(number % 4_000_000_000_000L);
                yield calendar;
            }
            case 13 -> (Formattable) (out, flags, width, precision) -> out.format("%d:%d:%,d", flags, width, 1000 * precision);
            case 14 -> "stra\u00dfe \u0149";
            case 15 -> number > 0;
            case 16 -> Double.NaN;
            default -> null;
        };
    }

    public static void main(String[] args) {
        System.out.println(String.format(Locale.US, "%tc", argument('t') instanceof Calendar c ? c : null));
        int hash = 0;
        for (int round = 1, rounds = args.length > 0 ? Integer.parseInt(args[0]) : 20_000; round <= rounds; round++) {
            char conversion = pick("ddoxXeEffgGaAsSbBcC%nttt");
            StringBuilder format = new StringBuilder(RANDOM.nextInt(20) == 0 ? "<%" + pick("012") + "$" : "<%");
            while (RANDOM.nextInt(conversion == 't' ? 8 : 2) == 0) format.append(pick("--##+ 000,,(<"));
            if (RANDOM.nextInt(3) > 0) format.append(RANDOM.nextInt(1, 30));
            if (RANDOM.nextInt("eEfgGaAs".indexOf(conversion) >= 0 ? 2 : 20) == 0) format.append('.').append(RANDOM.nextInt(15));
            format.append(conversion == 't' ? "" + pick("ttT") + pick("HIklMNLQpsSzZaAbBhCdejmyYrRTcDFq") : conversion);
            if (RANDOM.nextInt(40) == 0) format.setCharAt(RANDOM.nextInt(1, format.length()), pick("%.$D^q1"));
            Object argument = argument(conversion);
            // The text of these two has an address or the whole state of a calendar.
            if (argument instanceof Calendar && "sS".indexOf(conversion) >= 0 || argument instanceof Formattable && conversion != 's') continue;
            String result;
            try {
                result = String.format(LOCALES[RANDOM.nextInt(LOCALES.length)], format.toString(), argument);
            } catch (IllegalFormatException fault) {
                result = argument instanceof Formattable ? "refused" : fault.toString();
            }
            hash = 31 * hash + result.hashCode();
            if (args.length > 0) System.out.println(format + " " + result);
            else if (round % 1000 == 0) System.out.println(hash);
        }
    }
}
