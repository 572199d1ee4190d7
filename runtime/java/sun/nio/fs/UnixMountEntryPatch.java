package sun.nio.fs;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.system.Table;
import java.util.Arrays;

@Patch
final class UnixMountEntryPatch {
    private static final int ESCAPE_LENGTH = 4;

    @Alias private byte[] name;
    @Alias private byte[] dir;
    @Alias private byte[] fstype;
    @Alias private byte[] opts;

    /** Takes a line in the format of fstab(5), and tells whether it has an entry. */
    boolean take(Table mounts) {
        name = unescape(mounts.bytesAfter(0));
        dir = unescape(mounts.bytesAfter(0));
        fstype = unescape(mounts.bytesAfter(0));
        opts = unescape(mounts.bytesAfter(0));
        return dir.length > 0;
    }

    /** A backslash and three octal digits stand for a blank or a backslash. */
    private static byte[] unescape(byte[] field) {
        int length = 0;
        for (int i = 0; i < field.length; length++) {
            if (field[i] == '\\' && i + ESCAPE_LENGTH <= field.length) {
                field[length] = (byte) ((field[i + 1] & 7) << 6 | (field[i + 2] & 7) << 3 | field[i + 3] & 7);
                i += ESCAPE_LENGTH;
            } else {
                field[length] = field[i++];
            }
        }
        return Arrays.copyOf(field, length);
    }
}
