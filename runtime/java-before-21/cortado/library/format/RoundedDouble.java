package cortado.library.format;

import jdk.internal.math.FormattedFloatingDecimal;
import jdk.internal.math.FormattedFloatingDecimal.Form;

/** The digits of a double, from the JDK's {@link FormattedFloatingDecimal}. */
final class RoundedDouble {
    final char[] mantissa;
    final char[] exponent;
    final int magnitude;

    RoundedDouble(double value, int precision, char conversion) {
        Form form = conversion == 'e' ? Form.SCIENTIFIC : conversion == 'f' ? Form.DECIMAL_FLOAT : Form.GENERAL;
        FormattedFloatingDecimal rounded = FormattedFloatingDecimal.valueOf(value, precision, form);
        mantissa = rounded.getMantissa();
        exponent = rounded.getExponent();
        magnitude = rounded.getExponentRounded();
    }
}
