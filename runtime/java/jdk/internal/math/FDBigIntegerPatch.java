package jdk.internal.math;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class FDBigIntegerPatch {
    @Alias static int[] SMALL_5_POW;

    @Alias
    private FDBigIntegerPatch(int[] words, int offset) {}

    @Alias
    private native FDBigIntegerPatch mult(int factor);

    /** Computes the power, because the JDK's table of them is larger than most programs. */
    @Replace
    private static FDBigIntegerPatch big5pow(int exponent) {
        int step = SMALL_5_POW.length - 1;
        FDBigIntegerPatch power = new FDBigIntegerPatch(new int[] {SMALL_5_POW[exponent % step]}, 0);
        for (int i = exponent / step; i > 0; i--) {
            power = power.mult(SMALL_5_POW[step]);
        }
        return power;
    }

    /** No program sees one of these, and the JDK's method would bring BigInteger to any that prints a double. */
    @Replace
    @Override
    public String toString() {
        return super.toString();
    }
}
