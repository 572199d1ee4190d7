package cortado.system;

import static cortado.runtime.Address.of;

import cortado.runtime.Address;
import cortado.runtime.NativeMemory;

/**
 * Reads the entries of an open directory. Its state is in native memory, since the JDK keeps it in a long.
 *
 * <pre>
 * 0 descriptor | 4 offset of the next entry | 8 end of the entries, or an error | 16 entries
 * </pre>
 */
public final class Directory {
    private static final int DESCRIPTOR = 0;
    private static final int NEXT = 4;
    private static final int END = 8;
    private static final int ENTRIES = 16;
    private static final int ENTRY_BYTES = 8000;

    // Offsets in struct linux_dirent64.
    private static final int D_RECLEN = 16;
    private static final int D_NAME = 19;

    private Directory() {}

    public static int open(byte[] path) {
        return Descriptors.open(Kernel.AT_FDCWD, path, Descriptors.O_DIRECTORY, 0);
    }

    /** The reader owns the descriptor. */
    public static Address startReading(int descriptor) {
        Address reader = Kernel.allocate(ENTRIES + ENTRY_BYTES);
        reader.storeInt(DESCRIPTOR, descriptor);
        reader.storeInt(NEXT, 0);
        reader.storeInt(END, 0);
        return reader;
    }

    /** The next name but for "." and ".."; null at the end, or after an {@link #error}. */
    public static byte[] next(Address reader) {
        while (true) {
            if (reader.loadInt(NEXT) >= reader.loadInt(END)) {
                int end = Kernel.call(
                        SystemCall.GETDENTS64, of(reader.loadInt(DESCRIPTOR)), reader.plus(ENTRIES), of(ENTRY_BYTES));
                reader.storeInt(NEXT, 0);
                // A directory that has been removed has no entries.
                reader.storeInt(END, end == -Errno.ENOENT ? 0 : end);
                if (end <= 0) {
                    return null;
                }
            }
            Address entry = reader.plus(ENTRIES + reader.loadInt(NEXT));
            reader.storeInt(NEXT, reader.loadInt(NEXT) + entry.loadChar(D_RECLEN));
            byte[] name = CStrings.read(entry.plus(D_NAME));
            if (RealPath.dots(name, 0, name.length) == 0) {
                return name;
            }
        }
    }

    public static int error(Address reader) {
        return Math.min(reader.loadInt(END), 0);
    }

    public static int close(Address reader) {
        int descriptor = reader.loadInt(DESCRIPTOR);
        NativeMemory.free(reader);
        return Descriptors.close(descriptor);
    }

    /** Null if the directory cannot be opened. */
    public static String[] list(String path) {
        int descriptor = open(CStrings.encode(path));
        if (descriptor < 0) {
            return null;
        }
        Address reader = startReading(descriptor);
        try {
            String[] names = new String[16];
            int count = 0;
            for (byte[] name; (name = next(reader)) != null; names[count++] = CStrings.decode(name)) {
                if (count == names.length) {
                    names = resize(names, 2 * count);
                }
            }
            return resize(names, count);
        } finally {
            close(reader);
        }
    }

    private static String[] resize(String[] names, int length) {
        String[] resized = new String[length];
        System.arraycopy(names, 0, resized, 0, Math.min(names.length, length));
        return resized;
    }
}
