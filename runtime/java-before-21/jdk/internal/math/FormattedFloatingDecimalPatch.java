package jdk.internal.math;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class FormattedFloatingDecimalPatch {
    /** Room for the digits of any double. A new buffer costs less than a thread-local one. */
    @Replace
    private static char[] getBuffer() {
        return new char[20];
    }
}
