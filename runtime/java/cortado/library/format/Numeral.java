package cortado.library.format;

import static cortado.library.format.Specifier.ALTERNATE;
import static cortado.library.format.Specifier.PARENTHESES;
import static cortado.library.format.Specifier.PLUS;
import static cortado.library.format.Specifier.SPACE;
import static cortado.library.format.Specifier.UPPER;
import static cortado.library.format.Specifier.ZEROS;

import cortado.library.locale.NumberSymbols;
import cortado.runtime.Ascii;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;

/** Dresses the digits of one number: its sign, prefix, zeros, groups and the locale's symbols. */
final class Numeral {
    private final Specifier specifier;
    private final Locale locale;
    private final StringBuilder text = new StringBuilder();
    private boolean isParenthesized;

    Numeral(Specifier specifier, Locale locale) {
        this.specifier = specifier;
        this.locale = locale;
    }

    String of(Object number) {
        char conversion = specifier.conversion;
        if (conversion == 'd' || conversion == 'o' || conversion == 'x') {
            addInteger(number, conversion == 'd' ? 10 : conversion == 'o' ? 8 : 16);
        } else if (number instanceof Double || number instanceof Float) {
            addFloat(((Number) number).doubleValue());
        } else if (number instanceof BigDecimal decimal && conversion != 'a') {
            addSign(decimal.signum() < 0);
            addDecimal(FloatDigits.of(decimal.abs(), specifier));
        } else {
            throw specifier.misfit(number);
        }
        String whole = (isParenthesized ? text.append(')') : text).toString();
        return specifier.has(UPPER) ? Ascii.toUpperCase(whole) : whole;
    }

    private void addInteger(Object number, int radix) {
        String digits;
        if (number instanceof BigInteger big) {
            digits = big.toString(radix);
        } else {
            int bits = number instanceof Integer ? 32 : number instanceof Short ? 16 : number instanceof Byte ? 8 : 64;
            if (bits == 64 && !(number instanceof Long)) {
                throw specifier.misfit(number);
            }
            long value = ((Number) number).longValue();
            long unsigned = value & -1L >>> Long.SIZE - bits;
            specifier.refuseFromLast(radix == 10 ? 0 : PARENTHESES | SPACE | PLUS);
            digits = radix == 10 ? Long.toString(value) : radix == 8 ? Long.toOctalString(unsigned)
                    : Long.toHexString(unsigned);
        }
        boolean isNegative = digits.charAt(0) == '-';
        addSign(isNegative);
        digits = isNegative ? digits.substring(1) : digits;
        if (radix == 10) {
            addDecimal(digits);
        } else {
            text.append(!specifier.has(ALTERNATE) ? "" : radix == 8 ? "0" : "0x");
            addZeros('0', digits.length());
            text.append(digits);
        }
    }

    private void addFloat(double value) {
        if (Double.isNaN(value)) {
            text.append("NaN");
            return;
        }
        addSign(Double.doubleToRawLongBits(value) < 0);
        double size = Math.abs(value);
        if (Double.isInfinite(size)) {
            text.append("Infinity");
        } else if (specifier.conversion == 'a') {
            // As in the JDK, the zeros that fill the precision do not count towards the width.
            String digits = FloatDigits.hexadecimal(size, specifier.precision);
            int exponent = digits.indexOf('p');
            text.append("0x");
            addZeros('0', digits.length());
            text.append(FloatDigits.filled(digits.substring(0, exponent), specifier.precision, false));
            text.append(digits.substring(exponent));
        } else {
            addDecimal(FloatDigits.of(size, specifier));
        }
    }

    private void addSign(boolean isNegative) {
        isParenthesized = isNegative && specifier.has(PARENTHESES);
        String positive = specifier.has(PLUS) ? "+" : specifier.has(SPACE) ? " " : "";
        text.append(isParenthesized ? "(" : isNegative ? "-" : positive);
    }

    /** The digits may have a point and an exponent. */
    private void addDecimal(String digits) {
        NumberSymbols symbols = NumberSymbols.of(locale);
        int whole = 0;
        while (whole < digits.length() && digits.charAt(whole) != '.' && digits.charAt(whole) != 'e') {
            whole++;
        }
        int group = specifier.has(Specifier.GROUPS) ? symbols.groupSize : 0;
        addZeros(symbols.zero, digits.length() + (group == 0 ? 0 : (whole - 1) / group));
        for (int i = 0; i < digits.length(); i++) {
            if (group > 0 && i > 0 && i < whole && (whole - i) % group == 0) {
                text.append(symbols.groupSeparator);
            }
            text.append(symbols.localize(digits.charAt(i)));
        }
    }

    /** Fills the width, but for so many characters that are still to come. */
    private void addZeros(char zero, int coming) {
        while (specifier.has(ZEROS) && text.length() + coming + (isParenthesized ? 1 : 0) < specifier.width) {
            text.append(zero);
        }
    }
}
