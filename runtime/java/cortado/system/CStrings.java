package cortado.system;

import cortado.runtime.Address;
import cortado.runtime.Memory;
import sun.nio.cs.UTF_8;

/** Names as the kernel takes and gives them: bytes, which Java reads as UTF-8, and then a zero. */
public final class CStrings {
    /** The longest path that Linux takes, with its zero. */
    public static final int PATH_MAX = 4096;

    /** Room for {@link #path}. */
    public static final int PATH_BYTES = PATH_MAX + 8;

    private CStrings() {}

    public static byte[] encode(String text) {
        return text.getBytes(UTF_8.INSTANCE);
    }

    public static String decode(byte[] bytes) {
        return new String(bytes, UTF_8.INSTANCE);
    }

    /** Copies a path to {@code room}. Of one that is too long it copies enough for the kernel to say so. */
    public static Address path(byte[] path, Address room) {
        int length = Math.min(path.length, PATH_MAX);
        Memory.copyOut(path, 0, room, length);
        room.storeByte(length, (byte) 0);
        return room;
    }

    public static int length(Address start) {
        int length = 0;
        while (start.loadByte(length) != 0) {
            length++;
        }
        return length;
    }

    public static byte[] read(Address start) {
        return read(start, length(start));
    }

    public static byte[] read(Address start, int length) {
        byte[] bytes = new byte[length];
        Memory.copyIn(start, bytes, 0, length);
        return bytes;
    }
}
