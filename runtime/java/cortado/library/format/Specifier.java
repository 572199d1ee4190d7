package cortado.library.format;

import cortado.runtime.Build;
import java.util.DuplicateFormatFlagsException;
import java.util.FormatFlagsConversionMismatchException;
import java.util.FormatterPatch;
import java.util.IllegalFormatConversionException;
import java.util.IllegalFormatFlagsException;
import java.util.IllegalFormatPrecisionException;
import java.util.IllegalFormatWidthException;
import java.util.MissingFormatWidthException;
import java.util.UnknownFormatConversionException;

/**
 * One {@code %[index$][flags][width][.precision]conversion}, checked. Of several faults, it reports the JDK's choice.
 */
final class Specifier {
    /** The first three are those of {@code FormattableFlags}. */
    static final int LEFT = 1;
    static final int UPPER = 1 << 1;
    static final int ALTERNATE = 1 << 2;
    static final int PLUS = 1 << 3;
    static final int SPACE = 1 << 4;
    static final int ZEROS = 1 << 5;
    static final int GROUPS = 1 << 6;
    static final int PARENTHESES = 1 << 7;
    static final int PREVIOUS = 1 << 8;

    /** The character of each bit. Upper case has none in a format. */
    private static final String FLAGS = "-^#+ 0,(<";

    private static final int NUMERIC = PLUS | SPACE | ZEROS | GROUPS | PARENTHESES;
    private static final int TOO_LARGE = Integer.MIN_VALUE;

    final int start;
    int end;
    Specifier next;

    /** From 1; 0 if there is none. */
    int index;

    int flags;

    /** These are -1 if they are not given. */
    int width = -1;
    int precision = -1;

    boolean isDate;

    /** In lower case, unless it is a part of a date. */
    char conversion;

    Specifier(String format, int start) {
        this.start = start;
        int afterIndex = skipDigits(format, start + 1);
        boolean hasIndex = afterIndex > start + 1 && at(format, afterIndex) == '$';
        int flagsStart = hasIndex ? afterIndex + 1 : start + 1;
        int widthStart = flagsStart;
        while (at(format, widthStart) != '^' && FLAGS.indexOf(at(format, widthStart)) >= 0) {
            widthStart++;
        }
        int widthEnd = skipDigits(format, widthStart);
        boolean hasPrecision = at(format, widthEnd) == '.' && skipDigits(format, widthEnd + 1) > widthEnd + 1;
        int letter = hasPrecision ? skipDigits(format, widthEnd + 1) : widthEnd;
        isDate = (at(format, letter) | 'a' - 'A') == 't' && isConversion(at(format, letter + 1));
        end = letter + (isDate ? 2 : 1);
        conversion = at(format, end - 1);
        if (!isConversion(conversion)) {
            throw unknown("", start + 1 == format.length() ? '%' : format.charAt(start + 1));
        }
        if (hasIndex && (index = number(format, start + 1, afterIndex)) <= 0) {
            throw FormatterPatch.badIndex(index);
        }
        readFlags(format, flagsStart, widthStart);
        if (widthEnd > widthStart && (width = number(format, widthStart, widthEnd)) == TOO_LARGE) {
            throw new IllegalFormatWidthException(width);
        }
        if (hasPrecision && (precision = number(format, widthEnd + 1, letter)) == TOO_LARGE) {
            throw new IllegalFormatPrecisionException(precision);
        }
        // Java 25 takes an unfinished date for a conversion of NUL.
        if (Build.JAVA_RELEASE >= 25 && !isDate && (conversion | 'a' - 'A') == 't' && letter > start + 1
                && end < format.length()) {
            throw unknown("", '\0');
        }
        if (!isDate && "bBhHsScCdoxXeEfgGaAn%".indexOf(conversion) < 0) {
            throw unknown("", conversion);
        }
        if (format.charAt(letter) >= 'A' && format.charAt(letter) <= 'Z') {
            flags |= UPPER;
            conversion += (char) (isDate ? 0 : 'a' - 'A');
        }
        check();
    }

    boolean has(int flag) {
        return (flags & flag) != 0;
    }

    boolean takesArgument() {
        return isDate || conversion != 'n' && conversion != '%';
    }

    /** Throws if it has any of these flags. Before Java 21, the message names only the first. */
    void refuse(int unwanted) {
        refuse(unwanted, Integer.lowestOneBit(flags & unwanted));
    }

    /** The same, but the last. */
    void refuseFromLast(int unwanted) {
        refuse(unwanted, Integer.highestOneBit(flags & unwanted));
    }

    private void refuse(int unwanted, int one) {
        if (has(unwanted)) {
            int named = Build.JAVA_RELEASE < 21 ? one : flags & unwanted;
            throw new FormatFlagsConversionMismatchException(describe(named), conversion);
        }
    }

    RuntimeException misfit(Object argument) {
        return new IllegalFormatConversionException(conversion, argument.getClass());
    }

    /** As messages show it. */
    String text() {
        StringBuilder text = new StringBuilder("%").append(describe(flags & ~UPPER));
        if (index > 0 && !has(PREVIOUS) && takesArgument()) {
            text.append(index).append('$');
        }
        if (width >= 0) {
            text.append(width);
        }
        if (precision >= 0) {
            text.append('.').append(precision);
        }
        if (isDate) {
            text.append(has(UPPER) ? 'T' : 't');
        }
        return text.append(has(UPPER) && conversion >= 'a' ? (char) (conversion - 'a' + 'A') : conversion).toString();
    }

    private void readFlags(String format, int from, int to) {
        for (int i = from; i < to; i++) {
            int flag = 1 << FLAGS.indexOf(format.charAt(i));
            if (has(flag)) {
                throw new DuplicateFormatFlagsException(describe(flag));
            }
            flags |= flag;
        }
    }

    private void check() {
        if (isDate || conversion == 'c') {
            refusePrecision();
            if (isDate && "HIklMNLQpsSzZaAbBhCdejmyYrRTcDF".indexOf(conversion) < 0) {
                throw unknown("t", conversion);
            }
            refuse(ALTERNATE | NUMERIC);
            requireWidthFor(LEFT);
        } else if (conversion == 'b' || conversion == 'h' || conversion == 's') {
            refuse(conversion == 's' ? 0 : ALTERNATE);
            requireWidthFor(LEFT);
            refuse(NUMERIC);
        } else if (takesArgument()) {
            checkNumeric();
        } else {
            refusePrecision();
            if (conversion == 'n' && width >= 0) {
                throw new IllegalFormatWidthException(width);
            }
            refuseAllFlagsIf(has(conversion == 'n' ? ~0 : ~LEFT));
            requireWidthFor(LEFT);
        }
    }

    private void checkNumeric() {
        requireWidthFor(LEFT | ZEROS);
        refuseAllFlagsIf(has(PLUS) && has(SPACE) || has(LEFT) && has(ZEROS));
        if (conversion == 'd' || conversion == 'o' || conversion == 'x') {
            refusePrecision();
        }
        refuseFromLast(conversion == 'a' ? PARENTHESES | GROUPS : 0);
        refuse(conversion == 'd' || conversion == 'g' ? ALTERNATE : conversion == 'f' ? 0 : GROUPS);
    }

    private void refusePrecision() {
        if (precision >= 0) {
            throw new IllegalFormatPrecisionException(precision);
        }
    }

    private void refuseAllFlagsIf(boolean conflict) {
        if (conflict) {
            throw new IllegalFormatFlagsException(describe(flags));
        }
    }

    private void requireWidthFor(int padding) {
        if (width < 0 && has(padding)) {
            throw new MissingFormatWidthException(text());
        }
    }

    private static String describe(int flags) {
        StringBuilder text = new StringBuilder();
        for (int bit = 0; bit < FLAGS.length(); bit++) {
            if ((flags >> bit & 1) != 0) {
                text.append(FLAGS.charAt(bit));
            }
        }
        return text.toString();
    }

    private static RuntimeException unknown(String prefix, char conversion) {
        return new UnknownFormatConversionException(prefix + conversion);
    }

    private static boolean isConversion(char unit) {
        return unit == '%' || unit >= 'a' && unit <= 'z' || unit >= 'A' && unit <= 'Z';
    }

    private static char at(String format, int index) {
        return index < format.length() ? format.charAt(index) : 0;
    }

    private static int skipDigits(String format, int index) {
        while (at(format, index) >= '0' && at(format, index) <= '9') {
            index++;
        }
        return index;
    }

    private static int number(String format, int from, int to) {
        int value = 0;
        for (int i = from; i < to; i++) {
            if (value > Integer.MAX_VALUE / 10 || (value = 10 * value + format.charAt(i) - '0') < 0) {
                return TOO_LARGE;
            }
        }
        return value;
    }
}
