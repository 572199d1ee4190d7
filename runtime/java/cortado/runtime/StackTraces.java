package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * Records where a thread is, as one <em>call</em> for each frame: a return address, counted from the frame table.
 * Calls become names and lines only when someone asks.
 */
public final class StackTraces {
    /** The JVM's default limit. */
    private static final int MOST_FRAMES = 1024;

    /** The frames that are making an exception will not count against that limit. Firmware has no room for so many. */
    private static final int MOST_CALLS =
            (Build.IN_FIRMWARE ? 32 : MOST_FRAMES + 32) * (Build.LOADS_CLASSES ? LoadedFrames.CALLS_EACH : 1);

    /** This far before a return address is inside its call on every CPU, even where such addresses are odd. */
    private static final int INTO_CALL = 2;

    private StackTraces() {}

    /** Whether the program has the names and lines of its frames. */
    public static boolean haveNames() {
        return Parts.stackTraces();
    }

    /** The calls of the running thread's frames, innermost first. Null at build time. */
    public static int[] capture() {
        if (Build.IN_FIRMWARE || Build.LOADS_CLASSES) {
            // A buffer here would be inlined into all that throws, and every stack would need room for several.
            int[] calls = new int[Registers.call(recorder(), Address.zero()).toInt()];
            Registers.call(recorder(), ObjectHeader.element(calls, 0));
            return calls;
        }
        Address calls = Address.onStack(4 * MOST_CALLS);
        return toArray(calls, Registers.call(recorder(), calls).toInt());
    }

    /** The same for another thread, which is stopped meanwhile. */
    @NoStackCheck
    public static int[] captureOf(ThreadPatch thread) {
        if (thread == Threads.current()) {
            return capture();
        }
        Address calls = Address.onStack(4 * MOST_CALLS);
        Safepoints.takeToken();
        Safepoints.stopOthers();
        Address context = Threads.contextOf(thread);
        Address anchor = context.isZero() ? context : ThreadContext.get(context, ThreadContext.ANCHOR);
        int count = anchor.isZero() ? 0 : recordOf(context, anchor, calls).toInt();
        Safepoints.resumeOthers();
        Safepoints.releaseToken();
        return toArray(calls, count);
    }

    /** An address in a call's instruction, in hexadecimal, for {@code addr2line}. */
    public static String addressOf(int call) {
        return "0x".concat(Texts.hexadecimal(FrameTable.start().plus(call - INTO_CALL).toInt()));
    }

    /** The frames of these calls, without those that were making an exception of class {@code thrown}. */
    public static StackTraceElement[] decode(int[] calls, Class<?> thrown) {
        if (!Parts.modules()) {
            return framesOf(calls, thrown);
        }
        Unloading.forbid();
        try {
            return framesOf(calls, thrown);
        } finally {
            Unloading.allow();
        }
    }

    /** The class of each frame that {@link #decode} gives for the running thread's calls, or null if it is of the image. */
    public static Class<?>[] loadedClassesOf(int[] calls) {
        StackTraceElement[] none = new StackTraceElement[0];
        Class<?>[] classes = new Class<?>[haveNames() ? expand(calls, null, none) : 0];
        for (int i = 0, frame = 0; frame < classes.length; i++) {
            if (calls[i] == LoadedFrames.MARK) {
                classes[frame++] = LoadedMirrors.withSerial(calls[i + 1]);
                i += LoadedFrames.CALLS_EACH - 1;
            } else {
                frame += expand(new int[] {calls[i]}, null, none);
            }
        }
        return classes;
    }

    /** The class of the running thread's innermost frame of loaded code; null if it has none. */
    public static Class<?> latestLoadedClass() {
        int[] calls = capture();
        for (int i = 0; i < calls.length; i++) {
            if (calls[i] == LoadedFrames.MARK) {
                return LoadedMirrors.withSerial(calls[i + 1]);
            }
        }
        return null;
    }

    @Inline
    private static StackTraceElement[] framesOf(int[] calls, Class<?> thrown) {
        StackTraceElement[] frames = new StackTraceElement[0];
        if (haveNames() && calls != null) {
            frames = new StackTraceElement[expand(calls, thrown, frames)];
            expand(calls, thrown, frames);
        }
        return frames;
    }

    /** Stores as many of the frames as there is room for, and gives the count of all. */
    private static int expand(int[] calls, Class<?> thrown, StackTraceElement[] frames) {
        Address cursor = Address.onStack(Frame.BYTES);
        int count = 0;
        for (int i = 0; i < calls.length; i++) {
            if (Build.LOADS_CLASSES && calls[i] == LoadedFrames.MARK) {
                StackTraceElement frame = LoadedFrames.describe(calls[++i], calls[++i]);
                count = frame == null || count == MOST_FRAMES ? count : add(frame, thrown, frames, count);
                continue;
            }
            int left = Frame.describe(cursor, FrameTable.start().plus(calls[i]));
            if (Parts.modules() && left < 0) {
                // Its module has been released.
                continue;
            }
            // The lines come after the items.
            while (FrameTable.read(cursor) != 0) {}
            Address instance = Address.zero();
            int lines = 0;
            for (; left > 0; left--) {
                int line = FrameTable.read(cursor);
                if ((line & 1) != 0) {
                    instance = readNear(cursor, Frame.record(cursor));
                    lines = 0;
                }
                lines += signed(line >>> 1);
            }
            // One call stands for several frames if methods were inlined.
            while (count < MOST_FRAMES) {
                cursor.storeWord(0, instance);
                Address outer = readNear(cursor, instance);
                Address origin = outer.is(instance) ? instance : readNear(cursor, instance);
                boolean onlyCounts = count > 0 && count >= frames.length;
                count = onlyCounts ? count + 1 : add(frameOf(origin, lines), thrown, frames, count);
                if (outer.is(instance)) {
                    break;
                }
                instance = outer;
                lines = signed(FrameTable.read(cursor));
            }
        }
        return count;
    }

    /** Gives the new count. */
    @Inline
    private static int add(StackTraceElement frame, Class<?> thrown, StackTraceElement[] frames, int count) {
        if (count < frames.length) {
            frames[count] = frame;
        }
        return count > 0 || !isMaking(frame, thrown) ? count + 1 : count;
    }

    private static boolean isMaking(StackTraceElement frame, Class<?> thrown) {
        if (frame.getMethodName().equals("<init>") || frame.getMethodName().equals("fillInStackTrace")) {
            for (Class<?> type = thrown; type != null; ) {
                if (type.getName().equals(frame.getClassName())) {
                    return true;
                }
                type = Build.LOADS_CLASSES ? type.getSuperclass() : type.throwableSuperclass;
            }
        }
        return false;
    }

    private static StackTraceElement frameOf(Address origin, int linesAfter) {
        Address cursor = Address.onStack(8);
        cursor.storeWord(0, origin.plus(1));
        Address scope = readNear(cursor, origin);
        String methodName = text(readNear(cursor, origin), -1);
        int line = FrameTable.read(cursor) + linesAfter;
        cursor.storeWord(0, scope);
        String packagePrefix = text(readNear(cursor, scope), -1);
        Address simpleName = readNear(cursor, scope);
        String fileEnding = text(readNear(cursor, scope), -1);
        String file = text(simpleName, FrameTable.read(cursor)).concat(fileEnding);
        return new StackTraceElement(packagePrefix.concat(text(simpleName, -1)), methodName,
                file.isEmpty() ? null : file, line == 0 ? -1 : line);
    }

    /** The first {@code length} units of a text, or with -1 all of them. */
    private static String text(Address record, int length) {
        Address cursor = Address.onStack(8);
        cursor.storeWord(0, record);
        int whole = FrameTable.read(cursor);
        if (Parts.wideNames()) {
            char[] units = new char[length < 0 ? whole : length];
            for (int i = 0; i < units.length; i++) {
                units[i] = (char) FrameTable.read(cursor);
            }
            return new String(units);
        }
        byte[] units = new byte[length < 0 ? whole : length];
        for (int i = 0; i < units.length; i++) {
            units[i] = (byte) FrameTable.read(cursor);
        }
        return StringPatch.ofLatin1(units);
    }

    /** Reads the name of a record, which is its distance before {@code holder}. For none, that gives the holder. */
    private static Address readNear(Address cursor, Address holder) {
        return holder.minus(FrameTable.read(cursor));
    }

    private static int signed(int number) {
        return number >>> 1 ^ -(number & 1);
    }

    @CodeOf("record")
    private static native Address recorder();

    @Uninterruptible
    private static Address record(Address registers, Address calls) {
        boolean needsContext = Build.WITH_C || Build.LOADS_CLASSES;
        return recordOf(needsContext ? ThreadContext.load(ThreadContext.SELF) : Address.zero(), registers, calls);
    }

    /** Stores the calls of the frames that are not hidden, unless the address is zero, and gives their count. */
    @Uninterruptible
    private static Address recordOf(Address context, Address registers, Address calls) {
        int count = 0;
        Address frame = Address.onStack(Frame.BYTES);
        Address loaded = Build.LOADS_CLASSES ? Address.onStack(8) : Address.zero();
        if (Build.LOADS_CLASSES) {
            loaded.storeWord(0, ThreadContext.get(context, ThreadContext.LOADED_FRAME));
        }
        boolean found = Frame.first(frame, registers);
        for (; found && count < MOST_CALLS; found = Crossings.next(frame, context)) {
            if (Build.LOADS_CLASSES) {
                count = LoadedFrames.record(loaded, frame, calls, count, MOST_CALLS - 1);
            }
            if (!Frame.isHidden(frame) && !CodeCache.holds(Frame.returnAddress(frame))) {
                if (!calls.isZero()) {
                    calls.storeInt(4 * count, Frame.returnAddress(frame).minus(FrameTable.start()).toInt());
                }
                count++;
            }
        }
        return Address.of(count);
    }

    private static int[] toArray(Address calls, int count) {
        int[] array = new int[count];
        for (int i = 0; i < array.length; i++) {
            array[i] = calls.loadInt(4 * i);
        }
        return array;
    }
}
