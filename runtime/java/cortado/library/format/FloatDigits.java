package cortado.library.format;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;

/** The ASCII digits, point and exponent of a finite number that is not negative. */
final class FloatDigits {
    private static final int DEFAULT_PRECISION = 6;
    private static final int FRACTION_BITS = 52;

    /** Scaling by this power of two makes any double normal. */
    private static final int SUBNORMAL_SHIFT = 54;

    private FloatDigits() {}

    static String of(double value, Specifier specifier) {
        int precision = precision(specifier);
        char form = specifier.conversion;
        boolean keepsPoint = specifier.has(Specifier.ALTERNATE);
        if (value == 0) {
            return filled("0", form == 'g' ? precision - 1 : precision, keepsPoint) + (form == 'e' ? "e+00" : "");
        }
        RoundedDouble rounded = new RoundedDouble(value, precision, form);
        char[] exponent = rounded.exponent;
        int places = form != 'g' ? precision : precision - 1 - (exponent == null ? rounded.magnitude : 0);
        String mantissa = filled(new String(rounded.mantissa), places, keepsPoint);
        return exponent == null ? mantissa : mantissa + "e" + new String(exponent);
    }

    static String of(BigDecimal value, Specifier specifier) {
        int precision = precision(specifier);
        boolean keepsPoint = specifier.has(Specifier.ALTERNATE);
        if (specifier.conversion == 'f') {
            return plain(value, precision, keepsPoint);
        }
        int digits = specifier.conversion == 'e' ? precision + 1 : precision;
        BigDecimal rounded = value.round(new MathContext(digits));
        long exponent = rounded.precision() - 1L - rounded.scale();
        boolean isPlain = rounded.signum() == 0 ? rounded.scale() == 0 : exponent >= -4 && exponent < precision;
        if (specifier.conversion == 'g' && isPlain) {
            return plain(rounded, (int) (precision - 1 - exponent), false);
        }
        String mantissa = new BigDecimal(rounded.unscaledValue(), rounded.precision() - 1).toPlainString();
        String sign = exponent < 0 ? "e-" : "e+";
        return filled(mantissa, digits - 1, keepsPoint) + sign + (Math.abs(exponent) < 10 ? "0" : "")
                + Math.abs(exponent);
    }

    /** With no "0x", and rounded to even if the precision is given. */
    static String hexadecimal(double value, int precision) {
        int dropped = FRACTION_BITS - 4 * Math.max(Math.min(precision, FRACTION_BITS), 1);
        if (precision < 0 || dropped <= 0 || value == 0) {
            return Double.toHexString(value).substring(2);
        }
        int shift = value < Double.MIN_NORMAL ? SUBNORMAL_SHIFT : 0;
        long bits = Double.doubleToRawLongBits(value * (1L << shift));
        bits = bits + (1L << dropped - 1) - 1 + (bits >> dropped & 1) >> dropped << dropped;
        String mantissa = Double.toHexString(
                Double.longBitsToDouble(bits & (1L << FRACTION_BITS) - 1 | Double.doubleToRawLongBits(1)));
        return mantissa.substring(2, mantissa.length() - 1) + ((bits >> FRACTION_BITS) - Double.MAX_EXPONENT - shift);
    }

    /** Adds zeros until there are so many places after the point. */
    static String filled(String digits, int places, boolean keepsPoint) {
        int point = digits.indexOf('.');
        StringBuilder text = new StringBuilder(digits).append(point < 0 && (places > 0 || keepsPoint) ? "." : "");
        for (int present = point < 0 ? 0 : digits.length() - point - 1; present < places; present++) {
            text.append('0');
        }
        return text.toString();
    }

    private static String plain(BigDecimal value, int places, boolean keepsPoint) {
        BigDecimal rounded = value.scale() > places ? value.setScale(places, RoundingMode.HALF_UP) : value;
        return filled(rounded.toPlainString(), places, keepsPoint);
    }

    private static int precision(Specifier specifier) {
        return specifier.precision < 0 ? DEFAULT_PRECISION
                : Math.max(specifier.precision, specifier.conversion == 'g' ? 1 : 0);
    }
}
