package cortado.runtime.jit;

import cortado.runtime.Build;

/** A growing run of bytes. Numbers are in the CPU's byte order. */
final class Bytes {
    byte[] array = new byte[64];
    int length;

    void add(int value) {
        if (length == array.length) {
            byte[] fewer = array;
            System.arraycopy(fewer, 0, array = new byte[2 * length], 0, length);
        }
        array[length++] = (byte) value;
    }

    void add(long value, int bytes) {
        for (int i = 0; i < bytes; i++) {
            add(0);
        }
        set(length - bytes, value, bytes);
    }

    void add(Bytes other) {
        for (int i = 0; i < other.length; i++) {
            add(other.array[i]);
        }
    }

    /** As unsigned LEB128. */
    void addNumber(int value) {
        for (; value >>> 7 != 0; value >>>= 7) {
            add(value | 0x80);
        }
        add(value);
    }

    void set(int at, long value, int bytes) {
        for (int i = 0; i < bytes; i++, value >>= 8) {
            array[at + (Build.BIG_ENDIAN ? bytes - 1 - i : i)] = (byte) value;
        }
    }

    void align(int bytes) {
        add(0, -length & bytes - 1);
    }
}
