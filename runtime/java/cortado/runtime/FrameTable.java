package cortado.runtime;

import cortado.annotation.AddressOf;
import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Reads the table that describes every call site. Its format is defined beside its writer, in the
 * back ends' {@code frame_table.rs}.
 *
 * <p>A <em>cursor</em> is the address of a word that holds a place in the table.
 */
@Uninterruptible
final class FrameTable {
    private static final int HEADER_BYTES = 4;
    private static final int ENTRY_BYTES = 8;

    private FrameTable() {}

    /** The index entry of the last function that starts before {@code pc}; zero if there is none. */
    static Address findFunction(Address pc) {
        Address index = table().plus(HEADER_BYTES);
        int low = 0;
        for (int high = table().loadInt(0); low < high; ) {
            int middle = (low + high) >>> 1;
            if (codeOf(index.plus(middle * ENTRY_BYTES)).isBelow(pc)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low == 0 ? Address.zero() : index.plus((low - 1) * ENTRY_BYTES);
    }

    @Inline
    static Address codeOf(Address entry) {
        return entry.plus(entry.loadInt(0));
    }

    @Inline
    static int recordOf(Address entry) {
        return entry.loadInt(4);
    }

    /** Points a cursor at a record. */
    static void seek(Address cursor, int record) {
        cursor.storeWord(0, table().plus(HEADER_BYTES + table().loadInt(0) * ENTRY_BYTES).plus(record));
    }

    /** Reads an unsigned LEB128 number. */
    static int read(Address cursor) {
        Address at = cursor.loadWord(0);
        int value = 0;
        for (int shift = 0; ; shift += 7) {
            byte part = at.loadByte(0);
            at = at.plus(1);
            value |= (part & 0x7f) << shift;
            if (part >= 0) {
                cursor.storeWord(0, at);
                return value;
            }
        }
    }

    /** Reads the name of a record, which is given by its distance before {@code holder}. */
    static int readNear(Address cursor, int holder) {
        int distance = read(cursor);
        return distance == 0 ? 0 : holder - distance;
    }

    @Inline
    private static Address table() {
        return Parts.stackTraces() ? tableWithPositions() : bareTable();
    }

    @AddressOf("cortado_frame_table")
    private static native Address tableWithPositions();

    @AddressOf("cortado_bare_frame_table")
    private static native Address bareTable();
}
