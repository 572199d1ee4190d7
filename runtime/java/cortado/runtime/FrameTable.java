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
    // The header.
    private static final int INDEX = 0;
    private static final int COUNT = 4;
    private static final int CODE_SHIFT = 8;
    private static final int ABOVE_SAVED = 9;
    private static final int RETURN_ADDRESS = 10;
    private static final int EMPTY_SET = 11;
    private static final int PLACES = 12;

    private static final int ENTRY_BYTES = 8;

    private FrameTable() {}

    /** The index entry of the last function that starts before {@code pc}; zero if there is none. */
    static Address findFunction(Address pc) {
        Address table = around(pc);
        Address index = table.plus(table.loadInt(INDEX));
        int low = 0;
        for (int high = table.loadInt(COUNT); low < high; ) {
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
    static Address recordOf(Address entry) {
        return around(entry).plus(entry.loadInt(4));
    }

    /** The bytes in so many units of code. */
    @Inline
    static int codeBytes(int units) {
        return units << start().loadByte(CODE_SHIFT);
    }

    /** The distance from the end of a frame's saved registers to its caller's stack pointer. */
    @Inline
    static int bytesAboveSaved(Address entry) {
        return around(entry).loadByte(ABOVE_SAVED);
    }

    /** Where a frame's return address is, from its caller's stack pointer. */
    @Inline
    static int returnAddressOffset() {
        return start().loadByte(RETURN_ADDRESS);
    }

    @Inline
    static Address emptySet() {
        return start().plus(EMPTY_SET);
    }

    /** An offset in a frame, or one in the register block plus 1. */
    @Inline
    static int place(Address entry, int member) {
        return around(entry).loadInt(PLACES + 4 * member);
    }

    /** The first bit of a set, from this one on, that stands for a member; -1 if there is none. */
    static int nextBit(Address set, int bit) {
        for (; ; bit = (bit | 7) + 1) {
            byte part = set.loadByte(bit >> 3);
            for (int rest = (part & 0x7f) >> (bit & 7); rest != 0; rest >>= 1, bit++) {
                if ((rest & 1) != 0) {
                    return bit;
                }
            }
            if (part >= 0) {
                return -1;
            }
        }
    }

    /** Every eighth bit of a set only says whether more follow. */
    @Inline
    static int memberAt(int bit) {
        return bit - (bit >> 3);
    }

    /** Reads an unsigned LEB128 number, or skips a set. */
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

    @Inline
    static Address start() {
        return Parts.stackTraces() ? tableWithLines() : bareTable();
    }

    /** The table of the image that has an address. */
    @Inline
    private static Address around(Address address) {
        if (Build.HAS_JIT && CodeCache.holds(address)) {
            return CodeCache.tableAround(address);
        }
        return Parts.modules() ? ofImageAround(address) : start();
    }

    private static Address ofImageAround(Address address) {
        Address state = Images.around(address);
        if (state.isZero()) {
            return start();
        }
        if (Unloading.isSifting) {
            Unloading.reach(state);
        }
        Address field = Images.imageOf(state).plus(ModuleImage.FRAMES);
        return field.plus(field.loadInt(0));
    }

    @AddressOf("cortado_frame_table")
    private static native Address tableWithLines();

    @AddressOf("cortado_bare_frame_table")
    private static native Address bareTable();
}
