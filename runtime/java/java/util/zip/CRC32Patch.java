package java.util.zip;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.ObjectMemory;

@Patch(replacesInitializer = true)
final class CRC32Patch {
    /** The polynomial of RFC 1952, with its bits reversed. */
    private static final int POLYNOMIAL = 0xedb88320;

    /** The remainder of each byte. */
    private static final int[] REMAINDERS = new int[256];

    static {
        for (int value = 0; value < REMAINDERS.length; value++) {
            int remainder = value;
            for (int bit = 0; bit < Byte.SIZE; bit++) {
                remainder = remainder >>> 1 ^ -(remainder & 1) & POLYNOMIAL;
            }
            REMAINDERS[value] = remainder;
        }
    }

    @Replace
    private static int update(int crc, int value) {
        return ~(~crc >>> 8 ^ REMAINDERS[(~crc ^ value) & 0xff]);
    }

    @Replace
    private static int updateBytes0(int crc, byte[] bytes, int offset, int count) {
        int remainder = ~crc;
        for (int i = offset; i < offset + count; i++) {
            remainder = remainder >>> 8 ^ REMAINDERS[(remainder ^ bytes[i]) & 0xff];
        }
        return ~remainder;
    }

    @Replace
    private static int updateByteBuffer0(int crc, long address, int offset, int count) {
        for (int i = offset; i < offset + count; i++) {
            crc = update(crc, ObjectMemory.loadByte(null, address + i));
        }
        return crc;
    }
}
