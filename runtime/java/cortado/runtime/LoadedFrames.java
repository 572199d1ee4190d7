package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;
import cortado.runtime.vm.DefinedClass;

/**
 * The frames of loaded code, for stack traces. Each is a class's serial number and an offset in its file.
 *
 * <p>An interpreted frame keeps those in a record on the machine's stack, and a thread's records form a chain. For the
 * JIT's code, the {@link CodeCache} has them.
 */
public final class LoadedFrames {
    public static final int BYTES = 16;

    /** Among the calls of a trace, this comes before the two numbers of such a frame. */
    static final int MARK = Integer.MIN_VALUE;

    static final int CALLS_EACH = 3;

    private static final int OUTER = 0;
    private static final int SERIAL = 8;
    private static final int OFFSET = 12;

    private LoadedFrames() {}

    /** The record must get an offset before the next safepoint. */
    @Inline
    @Uninterruptible
    public static void enter(Address record, Class<?> type) {
        record.storeWord(OUTER, ThreadContext.load(ThreadContext.LOADED_FRAME));
        record.storeInt(SERIAL, LoadedMirrors.serialOf(type));
        ThreadContext.store(ThreadContext.LOADED_FRAME, record);
    }

    @Inline
    @Uninterruptible
    public static void leave(Address record) {
        ThreadContext.store(ThreadContext.LOADED_FRAME, record.loadWord(OUTER));
    }

    /** Sets that of the innermost record. */
    @Inline
    @Uninterruptible
    public static void setOffset(int offset) {
        ThreadContext.load(ThreadContext.LOADED_FRAME).storeInt(OFFSET, offset);
    }

    @Inline
    @Uninterruptible
    public static int offset(Address record) {
        return record.loadInt(OFFSET);
    }

    /**
     * Adds to a trace the interpreted frames that lie inside a frame of the machine, and the frames that it stands
     * for if it is of the JIT's code. Gives the new count of calls.
     *
     * @param cursor a word that has the innermost record which is not yet in the trace
     * @param calls zero if they are only to be counted
     */
    @Uninterruptible
    static int record(Address cursor, Address frame, Address calls, int count, int most) {
        for (Address record; !(record = cursor.loadWord(0)).isZero() && record.isBelow(Frame.stackPointer(frame)); ) {
            count = add(calls, count, most, record.loadInt(SERIAL), record.loadInt(OFFSET));
            cursor.storeWord(0, record.loadWord(OUTER));
        }
        Address pc = Frame.returnAddress(frame);
        if (CodeCache.holds(pc)) {
            Address position = CodeCache.positionOf(pc, Frame.describe(frame, pc) - 1);
            for (int outer = 1; outer != 0; position = position.plus(outer = position.loadInt(CodeCache.OUTER))) {
                count = add(calls, count, most, position.loadInt(CodeCache.SERIAL), position.loadInt(CodeCache.OFFSET));
            }
        }
        return count;
    }

    /** Null if its class has been freed. */
    static StackTraceElement describe(int serial, int offset) {
        Class<?> type = LoadedMirrors.withSerial(serial);
        return type == null ? null : DefinedClass.of(type).frameAt(offset);
    }

    @Uninterruptible
    private static int add(Address calls, int count, int most, int serial, int offset) {
        if (count + CALLS_EACH > most || !Parts.stackTraces()) {
            return count;
        }
        if (!calls.isZero()) {
            calls.storeInt(4 * count, MARK);
            calls.storeInt(4 * count + 4, serial);
            calls.storeInt(4 * count + 8, offset);
        }
        return count + CALLS_EACH;
    }
}
