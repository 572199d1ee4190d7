package jdk.internal.math;

import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class FloatingDecimalPatch {
    /** A new buffer costs less than a thread-local one. */
    @Replace
    private static FloatingDecimal.BinaryToASCIIBuffer getBinaryToASCIIBuffer() {
        return new FloatingDecimal.BinaryToASCIIBuffer();
    }

    @Replace
    @Before(25)
    static FloatingDecimal.ASCIIToBinaryConverter parseHexString(String text) {
        HexFloats number = new HexFloats(text);
        return new FloatingDecimal.PreparedASCIIToBinaryBuffer(number.toDouble(), number.toFloat());
    }
}
