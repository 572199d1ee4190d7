package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * A walk over the running thread's frames, from the inside out. Collection, exceptions and stack
 * traces all use it.
 *
 * <p>A walk cannot allocate, so its state is {@link #BYTES} of the caller's stack. It tracks where
 * each of the frame's callee-saved registers is: in the register block, or wherever a callee saved it.
 */
@Uninterruptible
final class Frame {
    // The state is words. It starts with a cursor, so its address is one.
    private static final int BLOCK = WORD_BYTES;
    private static final int PC = 2 * WORD_BYTES;
    private static final int SP = 3 * WORD_BYTES;

    /** The function's entry in the table's index. */
    private static final int ENTRY = 4 * WORD_BYTES;

    /** The table's context for the call: its handler, and whether it is hidden. */
    private static final int CONTEXT = 5 * WORD_BYTES;

    /** The set of the places that hold references, and the bit of it that was visited last. */
    private static final int REFERENCES = 6 * WORD_BYTES;

    private static final int BIT = 7 * WORD_BYTES;

    /** For each word of the register block, the address that it was saved at, or zero. */
    private static final int SAVED = 8 * WORD_BYTES;

    static final int BYTES = SAVED + Registers.MOST_WORDS * WORD_BYTES;

    // The kinds of item in a function's record.
    private static final int NEW_REFERENCES = 1;
    private static final int NO_REFERENCES = 2;
    private static final int NEW_CONTEXT = 3;

    private static final int HIDDEN = 1;

    private Frame() {}

    /** Starts at the frame that a register block describes. */
    static boolean first(Address frame, Address registers) {
        Memory.fillWords(frame.plus(SAVED), frame.plus(BYTES), Address.zero());
        frame.storeWord(BLOCK, registers);
        frame.storeWord(SP, registers.loadWord(Registers.STACK_POINTER * WORD_BYTES));
        return describe(frame, registers.loadWord(Registers.PROGRAM_COUNTER * WORD_BYTES)) >= 0;
    }

    /** Steps to the caller; false if the frame has none in Java. */
    static boolean next(Address frame) {
        frame.storeWord(0, record(frame));
        Address word = frame.loadWord(SP).plus(FrameTable.read(frame) * WORD_BYTES);
        Address saved = frame.loadWord(0);
        for (int bit = -1; (bit = FrameTable.nextBit(saved, bit + 1)) >= 0; word = word.plus(WORD_BYTES)) {
            frame.storeWord(SAVED + (Registers.FIRST_SAVED + FrameTable.memberAt(bit)) * WORD_BYTES, word);
        }
        Address sp = word.plus(FrameTable.bytesAboveSaved(frame.loadWord(ENTRY)));
        frame.storeWord(SP, sp);
        Address pc = sp.loadWord(FrameTable.returnAddressOffset());
        // Deep stacks are mostly one method calling itself.
        return pc.is(frame.loadWord(PC)) || describe(frame, pc) >= 0;
    }

    @Inline
    static Address returnAddress(Address frame) {
        return frame.loadWord(PC);
    }

    @Inline
    static Address stackPointer(Address frame) {
        return frame.loadWord(SP);
    }

    /** About how many tens of instructions it took to find the frame in the table. */
    @Inline
    static int effort(Address frame) {
        return 20 + 5 * frame.loadWord(0).minus(record(frame)).toInt();
    }

    /** Whether stack traces leave the frame out. */
    @Inline
    static boolean isHidden(Address frame) {
        return (frame.loadInt(CONTEXT) & HIDDEN) != 0;
    }

    @Inline
    static boolean hasHandler(Address frame) {
        return frame.loadInt(CONTEXT) > HIDDEN;
    }

    /** Abandons the frames inside this one, and goes on at its handler. */
    static void resumeAtHandler(Address frame) {
        Address block = frame.loadWord(BLOCK);
        Address code = FrameTable.codeOf(frame.loadWord(ENTRY));
        frame.storeWord(PC, code.plus(FrameTable.codeBytes(frame.loadInt(CONTEXT) >>> 1)));
        capture(frame);
        Registers.resume(block);
    }

    /** Makes the register block that the walk started from describe this frame. */
    static void capture(Address frame) {
        Address block = frame.loadWord(BLOCK);
        for (int offset = 0; offset < Registers.MOST_WORDS * WORD_BYTES; offset += WORD_BYTES) {
            Address saved = frame.loadWord(SAVED + offset);
            if (!saved.isZero()) {
                block.storeWord(offset, saved.loadWord(0));
            }
        }
        block.storeWord(Registers.PROGRAM_COUNTER * WORD_BYTES, frame.loadWord(PC));
        block.storeWord(Registers.STACK_POINTER * WORD_BYTES, frame.loadWord(SP));
    }

    /** How many references the frame holds. {@link #nextReference} then gives each in turn. */
    static int beginReferences(Address frame) {
        frame.storeInt(BIT, -1);
        int count = 0;
        while (advance(frame) >= 0) {
            count++;
        }
        return count;
    }

    /** The address of a word that holds a reference. */
    static Address nextReference(Address frame) {
        int place = FrameTable.place(frame.loadWord(ENTRY), FrameTable.memberAt(advance(frame)));
        if ((place & 1) == 0) {
            return frame.loadWord(SP).plus(place);
        }
        Address saved = frame.loadWord(SAVED + place - 1);
        return saved.isZero() ? frame.loadWord(BLOCK).plus(place - 1) : saved;
    }

    /** The record of the frame's function. */
    @Inline
    static Address record(Address frame) {
        return FrameTable.recordOf(frame.loadWord(ENTRY));
    }

    /**
     * Looks up the call that returns to {@code pc}, and leaves the cursor among the items of its function.
     *
     * @return how many of the function's calls up to that one are not hidden; -1 if the table has no such call
     */
    static int describe(Address frame, Address pc) {
        Address entry = FrameTable.findFunction(pc);
        if (entry.isZero()) {
            return -1;
        }
        frame.storeWord(ENTRY, entry);
        frame.storeWord(PC, pc);
        frame.storeInt(CONTEXT, 0);
        frame.storeWord(REFERENCES, FrameTable.emptySet());
        frame.storeWord(0, FrameTable.recordOf(entry));
        // What is saved where matters only on the way out.
        FrameTable.read(frame);
        FrameTable.read(frame);
        Address site = FrameTable.codeOf(entry);
        int shown = 0;
        for (int item; (item = FrameTable.read(frame)) != 0; ) {
            if ((item & 3) == NEW_CONTEXT) {
                frame.storeInt(CONTEXT, item >>> 2);
                continue;
            }
            if ((item & 3) == NEW_REFERENCES) {
                frame.storeWord(REFERENCES, frame.loadWord(0));
                FrameTable.read(frame);
            }
            shown += ~frame.loadInt(CONTEXT) & HIDDEN;
            site = site.plus(FrameTable.codeBytes(item >>> 2));
            if (site.is(pc)) {
                if ((item & 3) == NO_REFERENCES) {
                    frame.storeWord(REFERENCES, FrameTable.emptySet());
                }
                return shown;
            }
        }
        return -1;
    }

    /** Goes on to the next bit of the references. After the last it gives -1, and starts again. */
    @Inline
    private static int advance(Address frame) {
        int bit = FrameTable.nextBit(frame.loadWord(REFERENCES), frame.loadInt(BIT) + 1);
        frame.storeInt(BIT, bit);
        return bit;
    }
}
