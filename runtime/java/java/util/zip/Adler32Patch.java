package java.util.zip;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.ObjectMemory;

/** RFC 1950: the low half is the sum of the bytes, and the high half is the sum of those sums. */
@Patch(replacesInitializer = true)
final class Adler32Patch {
    private static final int MODULUS = 65521;

    /** So few bytes that the sums stay below 2^31 without being reduced. */
    private static final int RUN = 2048;

    @Replace
    private static int update(int adler, int value) {
        int low = ((adler & 0xffff) + (value & 0xff)) % MODULUS;
        return ((adler >>> 16) + low) % MODULUS << 16 | low;
    }

    @Replace
    private static int updateBytes(int adler, byte[] bytes, int offset, int count) {
        int low = adler & 0xffff;
        int high = adler >>> 16;
        for (int end = offset + count; offset < end; low %= MODULUS, high %= MODULUS) {
            for (int stop = offset + Math.min(end - offset, RUN); offset < stop; offset++) {
                low += bytes[offset] & 0xff;
                high += low;
            }
        }
        return high << 16 | low;
    }

    @Replace
    private static int updateByteBuffer(int adler, long address, int offset, int count) {
        for (int i = offset; i < offset + count; i++) {
            adler = update(adler, ObjectMemory.loadByte(null, address + i));
        }
        return adler;
    }
}
