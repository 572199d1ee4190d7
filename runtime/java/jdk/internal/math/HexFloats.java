package jdk.internal.math;

/** Floating-point numbers in hexadecimal, without the regular expressions that the JDK uses for them. */
public final class HexFloats {
    private static final int FRACTION_BITS = 52;

    /** Beyond any exponent that a string's digits could make up for. */
    private static final long HUGE_EXPONENT = 1L << 40;

    private final String text;
    private int position;
    private final boolean negative;

    /** The leading digits, with the lowest bit set if any later one is not zero. */
    private long significand;

    /** The weight of the significand's lowest bit. */
    private long exponent;

    /** Parses a trimmed string that has "0x" after its sign. */
    HexFloats(String text) {
        this.text = text;
        negative = readSign();
        position += "0x".length();
        int digits = readDigits(0);
        if (skip(".")) {
            digits += readDigits(-4);
        }
        require(digits > 0 && skip("pP"));
        readExponent();
        skip("fFdD");
        require(position == text.length());
    }

    /** As {@link Double#toHexString}. */
    public static String print(double value) {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
        }
        long bits = Double.doubleToRawLongBits(value);
        // The extra bit keeps the fraction's leading zeros.
        String digits = Long.toHexString(bits & (1L << FRACTION_BITS) - 1 | 1L << FRACTION_BITS);
        int end = digits.length();
        while (end > 2 && digits.charAt(end - 1) == '0') {
            end--;
        }
        int exponent = value == 0 ? 0 : Math.max(Math.getExponent(value), Double.MIN_EXPONENT);
        String whole = Math.abs(value) < Double.MIN_NORMAL ? "0x0." : "0x1.";
        return (bits < 0 ? "-" : "") + whole + digits.substring(1, end) + "p" + exponent;
    }

    double toDouble() {
        return round(FRACTION_BITS + 1, Double.MIN_EXPONENT);
    }

    float toFloat() {
        return (float) round(24, Float.MIN_EXPONENT);
    }

    /** The nearest number of a format, with ties to even. */
    private double round(int precision, int leastExponent) {
        long top = exponent + Long.SIZE - 1 - Long.numberOfLeadingZeros(significand);
        long dropped = Math.max(Math.max(top, leastExponent) - (precision - 1) - exponent, 0);
        long kept = dropped < Long.SIZE ? significand : 0;
        if (dropped > 0 && kept != 0) {
            kept = kept + (1L << dropped - 1) - 1 + (kept >>> dropped & 1) >>> dropped;
        }
        double magnitude = Math.scalb((double) kept, (int) Math.min(exponent + dropped, Integer.MAX_VALUE));
        return negative ? -magnitude : magnitude;
    }

    /** Gives how many there were. Each changes the exponent by {@code weight}. */
    private int readDigits(int weight) {
        int start = position;
        for (int digit; (digit = readDigit(16)) >= 0; exponent += weight) {
            if (significand < 1L << 58) {
                significand = significand << 4 | digit;
            } else {
                significand |= Integer.signum(digit);
                exponent += 4;
            }
        }
        return position - start;
    }

    private void readExponent() {
        boolean minus = readSign();
        long magnitude = readDigit(10);
        require(magnitude >= 0);
        for (int digit; (digit = readDigit(10)) >= 0; ) {
            magnitude = Math.min(magnitude * 10 + digit, HUGE_EXPONENT);
        }
        exponent += minus ? -magnitude : magnitude;
    }

    private int readDigit(int radix) {
        char unit = position < text.length() ? text.charAt(position) : 0;
        int digit = unit < 0x80 ? Character.digit(unit, radix) : -1;
        if (digit >= 0) {
            position++;
        }
        return digit;
    }

    private boolean readSign() {
        return !skip("+") && skip("-");
    }

    private boolean skip(String choices) {
        boolean found = position < text.length() && choices.indexOf(text.charAt(position)) >= 0;
        if (found) {
            position++;
        }
        return found;
    }

    private void require(boolean wellFormed) {
        if (!wellFormed) {
            throw new NumberFormatException("For input string: \"" + text + "\"");
        }
    }
}
