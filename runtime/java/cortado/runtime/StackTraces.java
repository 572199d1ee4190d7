package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * Records where a thread is, as one position of the frame table for each frame. They become names
 * and lines only when someone asks.
 */
public final class StackTraces {
    /** The JVM's default limit. */
    private static final int MOST_FRAMES = 1024;

    /** The frames that are making an exception will not count against that limit. */
    private static final int MOST_POSITIONS = MOST_FRAMES + 32;

    private StackTraces() {}

    /** The positions of the running thread's frames, innermost first. Null at build time, and without stack traces. */
    public static int[] capture() {
        if (!Parts.stackTraces()) {
            return null;
        }
        Address positions = Address.onStack(4 * MOST_POSITIONS);
        return toArray(positions, Registers.call(recorder(), positions).toInt());
    }

    /** The same for another thread, which is stopped meanwhile. */
    @NoStackCheck
    public static int[] captureOf(ThreadPatch thread) {
        if (thread == Threads.current()) {
            return capture();
        }
        Address positions = Address.onStack(4 * MOST_POSITIONS);
        Safepoints.takeToken();
        Safepoints.stopOthers();
        Address context = Threads.contextOf(thread);
        Address anchor = context.isZero() ? context : ThreadContext.get(context, ThreadContext.ANCHOR);
        int count = anchor.isZero() ? 0 : record(anchor, positions).toInt();
        Safepoints.resumeOthers();
        Safepoints.releaseToken();
        return toArray(positions, count);
    }

    /** The frames at these positions, without those that were making an exception of class {@code thrown}. */
    public static StackTraceElement[] decode(int[] positions, Class<?> thrown) {
        if (positions == null) {
            return new StackTraceElement[0];
        }
        StackTraceElement[] frames = new StackTraceElement[MOST_FRAMES];
        int count = 0;
        Address cursor = Address.onStack(8);
        for (int position : positions) {
            // One position stands for several frames if methods were inlined.
            while (position != 0 && count < MOST_FRAMES) {
                FrameTable.seek(cursor, position);
                int origin = FrameTable.readNear(cursor, position);
                int lines = FrameTable.read(cursor);
                position = FrameTable.readNear(cursor, position);
                StackTraceElement frame = frameOf(origin, lines >>> 1 ^ -(lines & 1));
                if (count > 0 || !isMaking(frame, thrown)) {
                    frames[count++] = frame;
                }
            }
        }
        StackTraceElement[] trimmed = new StackTraceElement[count];
        System.arraycopy(frames, 0, trimmed, 0, count);
        return trimmed;
    }

    private static boolean isMaking(StackTraceElement frame, Class<?> thrown) {
        if (frame.getMethodName().equals("<init>") || frame.getMethodName().equals("fillInStackTrace")) {
            for (Class<?> type = thrown; type != null; type = type.getSuperclass()) {
                if (type.getName().equals(frame.getClassName())) {
                    return true;
                }
            }
        }
        return false;
    }

    private static StackTraceElement frameOf(int origin, int linesAfter) {
        Address cursor = Address.onStack(8);
        FrameTable.seek(cursor, origin);
        int scope = FrameTable.readNear(cursor, origin);
        String methodName = text(FrameTable.readNear(cursor, origin), -1);
        int line = FrameTable.read(cursor) + linesAfter;
        FrameTable.seek(cursor, scope);
        String packagePrefix = text(FrameTable.readNear(cursor, scope), -1);
        int simpleName = FrameTable.readNear(cursor, scope);
        String fileEnding = text(FrameTable.readNear(cursor, scope), -1);
        String file = text(simpleName, FrameTable.read(cursor)).concat(fileEnding);
        return new StackTraceElement(packagePrefix.concat(text(simpleName, -1)), methodName,
                file.isEmpty() ? null : file, line == 0 ? -1 : line);
    }

    /** The first {@code length} units of a text, or with -1 all of them. */
    private static String text(int record, int length) {
        Address cursor = Address.onStack(8);
        FrameTable.seek(cursor, record);
        int whole = FrameTable.read(cursor);
        char[] units = new char[length < 0 ? whole : length];
        for (int i = 0; i < units.length; i++) {
            units[i] = (char) FrameTable.read(cursor);
        }
        return new String(units);
    }

    @CodeOf("record")
    private static native Address recorder();

    /** Stores the positions of the frames that have one, and gives their count. */
    @Uninterruptible
    private static Address record(Address registers, Address positions) {
        int count = 0;
        Address frame = Address.onStack(Frame.BYTES);
        for (boolean found = Frame.first(frame, registers); found && count < MOST_POSITIONS; found = Frame.next(frame)) {
            if (Frame.position(frame) != 0) {
                positions.storeInt(4 * count++, Frame.position(frame));
            }
        }
        return Address.of(count);
    }

    private static int[] toArray(Address positions, int count) {
        int[] array = new int[count];
        for (int i = 0; i < count; i++) {
            array[i] = positions.loadInt(4 * i);
        }
        return array;
    }
}
