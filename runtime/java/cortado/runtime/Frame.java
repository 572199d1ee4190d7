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
    // Each part of the state has 8 bytes, which is enough for any word.
    private static final int CURSOR = 0;
    private static final int BLOCK = 8;
    private static final int PC = 16;
    private static final int SP = 24;
    private static final int HANDLER = 32;
    private static final int SHAPE = 40;
    private static final int POSITION = 48;
    private static final int REFERENCES = 56;
    private static final int EFFORT = 60;

    /** For each word of the register block, the address that it was saved at, or zero. */
    private static final int SAVED = 64;

    static final int BYTES = SAVED + Registers.MOST_WORDS * 8;

    private Frame() {}

    /** Starts at the frame that a register block describes. */
    static boolean first(Address frame, Address registers) {
        Address saved = frame.plus(SAVED);
        Memory.fillWords(saved, saved.plus(Registers.MOST_WORDS * WORD_BYTES), Address.zero());
        frame.storeWord(BLOCK, registers);
        frame.storeWord(SP, registers.loadWord(Registers.STACK_POINTER * WORD_BYTES));
        return describe(frame, registers.loadWord(Registers.PROGRAM_COUNTER * WORD_BYTES));
    }

    /** Steps to the caller; false if the frame has none in Java. */
    static boolean next(Address frame) {
        Address sp = frame.loadWord(SP);
        seek(frame, SHAPE);
        frame.storeWord(SP, sp.plus(read(frame)));
        Address pc = sp.loadWord(read(frame));
        for (int left = read(frame); left > 0; left--) {
            int word = read(frame);
            frame.storeWord(SAVED + word * WORD_BYTES, sp.plus(read(frame)));
        }
        if (Incremental.ENABLED) {
            frame.storeInt(EFFORT, 0);
        }
        // Deep stacks are mostly one method calling itself.
        return pc.is(frame.loadWord(PC)) || describe(frame, pc);
    }

    /** The record of the call's source position; 0 if it has none. */
    static int position(Address frame) {
        return frame.loadInt(POSITION);
    }

    static Address stackPointer(Address frame) {
        return frame.loadWord(SP);
    }

    /** About how many tens of instructions it took to find the frame in the table. */
    static int effort(Address frame) {
        return frame.loadInt(EFFORT);
    }

    static boolean hasHandler(Address frame) {
        return !frame.loadWord(HANDLER).isZero();
    }

    /** Abandons the frames inside this one, and goes on at its handler. */
    static void resumeAtHandler(Address frame) {
        Address block = frame.loadWord(BLOCK);
        capture(frame);
        block.storeWord(Registers.PROGRAM_COUNTER * WORD_BYTES, frame.loadWord(HANDLER));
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
        seek(frame, REFERENCES);
        return read(frame);
    }

    /** The address of a word that holds a reference. */
    static Address nextReference(Address frame) {
        int location = read(frame);
        int offset = (location >>> 1) * WORD_BYTES;
        if ((location & 1) == 0) {
            return frame.loadWord(SP).plus(offset);
        }
        Address saved = frame.loadWord(SAVED + offset);
        return saved.isZero() ? frame.loadWord(BLOCK).plus(offset) : saved;
    }

    /** Looks up the call that returns to {@code pc}; false if the table has none. */
    private static boolean describe(Address frame, Address pc) {
        Address entry = FrameTable.findFunction(pc);
        if (entry.isZero()) {
            return false;
        }
        Address code = FrameTable.codeOf(entry);
        FrameTable.seek(frame.plus(CURSOR), FrameTable.recordOf(entry));
        frame.storeInt(SHAPE, read(frame));
        Address site = code;
        for (int step, sites = 0; (step = read(frame)) != 0; sites++) {
            site = site.plus(step >>> 1);
            frame.storeWord(HANDLER, (step & 1) == 0 ? Address.zero() : code.plus(read(frame)));
            frame.storeInt(POSITION, FrameTable.readNear(frame.plus(CURSOR), FrameTable.recordOf(entry)));
            frame.storeInt(REFERENCES, read(frame));
            if (site.is(pc)) {
                frame.storeWord(PC, pc);
                if (Incremental.ENABLED) {
                    frame.storeInt(EFFORT, 20 + 8 * sites);
                }
                return true;
            }
        }
        return false;
    }

    @Inline
    private static void seek(Address frame, int part) {
        FrameTable.seek(frame.plus(CURSOR), frame.loadInt(part));
    }

    @Inline
    private static int read(Address frame) {
        return FrameTable.read(frame.plus(CURSOR));
    }
}
