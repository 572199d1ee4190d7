package cortado.library.format;

import jdk.internal.math.FormattedFPDecimal;

/** The digits of a double, from the JDK's {@link FormattedFPDecimal}. */
final class RoundedDouble {
    final char[] mantissa;
    final char[] exponent;
    final int magnitude;

    RoundedDouble(double value, int precision, char conversion) {
        FormattedFPDecimal rounded = FormattedFPDecimal.valueOf(value, precision, conversion);
        mantissa = rounded.getMantissa();
        exponent = rounded.getExponent();
        magnitude = rounded.getExponentRounded();
    }
}
