package cortado.runtime;

import cortado.annotation.AddressOf;
import cortado.annotation.Extern;
import cortado.annotation.Uninterruptible;

/** 32-bit x86 in protected mode, with no paging. A trap's cause is the number of its vector. */
@Uninterruptible
final class X86Cpu extends Cpu {
    private static final int FAULTS = 32;

    // Where each trap's entry is in the vectors.
    private static final int FIRST_ENTRY = 32;
    private static final int ENTRY_BYTES = 8;

    private static final int CODE_SELECTOR = 8;
    private static final int CONTEXT_SELECTOR = 24;

    // Segments of 4 GB from address 0, and a gate that masks interrupts (Intel's manual, volume 3, 3.4.5 and 6.11).
    private static final long FLAT_CODE = 0x00cf9b000000ffffL;
    private static final long FLAT_DATA = 0x00cf93000000ffffL;
    private static final int INTERRUPT_GATE = 0x8e00;

    /** Arrays of the image never move. */
    private static final long[] SEGMENTS = {0, FLAT_CODE, FLAT_DATA, FLAT_DATA};

    private static final long[] GATES = new long[FAULTS + (int) BoardFile.number("interrupt-lines")];

    @Override
    void start() {
        for (int vector = 0; vector < GATES.length; vector++) {
            int entry = vectors().plus(FIRST_ENTRY + vector * ENTRY_BYTES).toInt();
            GATES[vector] = (long) (entry & 0xffff0000 | INTERRUPT_GATE) << 32 | CODE_SELECTOR << 16 | entry & 0xffff;
        }
        Address space = Address.onStack(8);
        loadSegments(describeTable(space, SEGMENTS));
        loadGates(describeTable(space, GATES));
    }

    /** The context is the base of a segment. */
    @Override
    void install(Address context) {
        long base = context.toLong();
        SEGMENTS[CONTEXT_SELECTOR / 8] = FLAT_DATA | (base & 0xffffff) << 16 | base >>> 24 << 56;
        loadContextSegment(CONTEXT_SELECTOR);
    }

    @Override
    boolean isFault(int cause) {
        return cause < FAULTS;
    }

    @Override
    String describe(int cause) {
        return switch (cause) {
            case 0 -> "division error";
            case 2 -> "non-maskable interrupt";
            case 6 -> "undefined instruction";
            case 13 -> "protection fault";
            default -> "exception";
        };
    }

    @Override
    int detail(int cause) {
        return cause;
    }

    /** The CPU takes a limit of 16 bits, and then an address. */
    private static Address describeTable(Address space, long[] table) {
        space.storeChar(2, (char) (8 * table.length - 1));
        space.storeWord(4, ObjectHeader.element(table, 0));
        return space.plus(2);
    }

    @AddressOf("cortado_vectors")
    private static native Address vectors();

    @Extern(value = "cortado_write_special_16", leaf = true)
    private static native void loadSegments(Address table);

    @Extern(value = "cortado_write_special_17", leaf = true)
    private static native void loadGates(Address table);

    @Extern(value = "cortado_write_special_18", leaf = true)
    private static native void loadContextSegment(int selector);
}
