package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.CodeOf;
import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.annotation.Uninterruptible;
import cortado.runtime.vm.Arithmetic;
import cortado.runtime.vm.CallLink;
import cortado.runtime.vm.Instructions;
import cortado.runtime.vm.Kinds;
import cortado.runtime.vm.Link;
import cortado.runtime.vm.Routine;

/** What the JIT's code needs of the runtime: a few facts, and the addresses of functions of at most two words. */
@Unchecked
public final class JitHelpers {
    /** A board's stack has this much room for a frame that comes before its check. */
    public static final int LARGEST_FRAME = Build.IN_FIRMWARE ? 256 : 2048;

    public static final boolean HAS_STORE_BARRIER = Barrier.ENABLED;

    /** That collector also has watermarks. */
    public static final boolean HAS_DELETION_BARRIER = Incremental.ENABLED;

    // Offsets in a thread's context.
    public static final int CURSOR = ThreadContext.CURSOR * WORD_BYTES;
    public static final int LIMIT = ThreadContext.LIMIT * WORD_BYTES;
    public static final int STACK_LIMIT = ThreadContext.STACK_LIMIT * WORD_BYTES;
    public static final int EXCEPTION = ThreadContext.EXCEPTION * WORD_BYTES;
    public static final int WATERMARK = ThreadContext.WATERMARK * WORD_BYTES;

    private static final int FIRST_IS_WIDE = 0x100;
    private static final int SECOND_IS_WIDE = 0x200;

    private JitHelpers() {}

    /** The bytes that a frame table counts code in. */
    public static int codeUnit() {
        return FrameTable.codeBytes(1);
    }

    public static int returnAddressOffset() {
        return FrameTable.returnAddressOffset();
    }

    @CodeOf("throwNullPointer")
    public static native Address nullPointer();

    @Cold
    private static void throwNullPointer() {
        Failures.nullPointer();
    }

    @CodeOf("throwDivision")
    public static native Address divisionByZero();

    @Cold
    private static void throwDivision() {
        Failures.division();
    }

    @CodeOf("throwIndex")
    public static native Address badIndex();

    @Cold
    private static void throwIndex(Object array, int index) {
        Failures.index(index, ObjectHeader.arrayLength(array));
    }

    @CodeOf("throwGiven")
    public static native Address raise();

    private static void throwGiven(Throwable exception) {
        Exceptions.raise(exception);
    }

    @CodeOf("throwAgain")
    public static native Address raiseAgain();

    @NoStackCheck
    private static void throwAgain(Throwable exception) {
        Exceptions.raiseAgain(exception);
    }

    @CodeOf("checkStack")
    public static native Address stackOverflow();

    @NoStackCheck
    private static void checkStack() {
        Failures.stackOverflow();
    }

    @CodeOf("pollIfAsked")
    public static native Address poll();

    @NoStackCheck
    private static void pollIfAsked() {
        Safepoints.pollIfAsked();
    }

    @CodeOf("cross")
    public static native Address crossWatermark();

    @NoStackCheck
    private static void cross(Address pointer) {
        Watermarks.crossAndPoll(pointer);
    }

    @CodeOf("initializeFor")
    public static native Address prepare();

    @NoStackCheck
    private static void initializeFor(Link link) {
        link.prepare();
    }

    @CodeOf("select")
    public static native Address search();

    @NoStackCheck
    private static Routine select(Object receiver, CallLink link) {
        return link.search(receiver);
    }

    @CodeOf("makeInstance")
    public static native Address newInstance();

    @NoStackCheck
    private static Object makeInstance(Class<?> type) {
        return Allocator.newInstance(type);
    }

    @CodeOf("makeArray")
    public static native Address newArray();

    @NoStackCheck
    private static Object makeArray(int length, Class<?> type) {
        return Instructions.newArray(type, length);
    }

    @CodeOf("isInstance")
    public static native Address instanceOf();

    @Uninterruptible
    private static boolean isInstance(Object object, Class<?> type) {
        return TypeChecks.instanceOf(object, type);
    }

    @CodeOf("cast")
    public static native Address checkCast();

    @NoStackCheck
    private static void cast(Object object, Class<?> type) {
        TypeChecks.checkCast(object, type);
    }

    @CodeOf("castElement")
    public static native Address checkElement();

    @NoStackCheck
    private static void castElement(Object element, Class<?> component) {
        if (!TypeChecks.isInstance(element, component)) {
            Failures.arrayStore(element);
        }
    }

    @CodeOf("enter")
    public static native Address lock();

    @NoStackCheck
    private static void enter(Object object) {
        Monitors.enter(object);
    }

    @CodeOf("exit")
    public static native Address unlock();

    @NoStackCheck
    private static void exit(Object object) {
        Monitors.exitChecked(object);
    }

    @CodeOf("shadeField")
    public static native Address beforeFieldStore();

    @Uninterruptible
    private static void shadeField(Object object, Address offset) {
        DeletionBarrier.beforeUncheckedStore(object, offset.toLong());
    }

    @CodeOf("shadeElement")
    public static native Address beforeElementStore();

    @Uninterruptible
    private static void shadeElement(Object array, int index) {
        DeletionBarrier.beforeStore(ObjectHeader.element(array, index));
    }

    @CodeOf("rememberField")
    public static native Address afterFieldStore();

    @Uninterruptible
    private static void rememberField(Object object, Address offset) {
        Barrier.afterStore(object, offset);
    }

    @CodeOf("rememberElement")
    public static native Address afterElementStore();

    @Uninterruptible
    private static void rememberElement(Object array, int index) {
        Barrier.afterStore(array, ObjectHeader.element(array, index).minus(Address.of(array)));
    }

    @CodeOf("quotient")
    public static native Address divideLongs();

    @NoStackCheck
    private static long quotient(Address cells) {
        return cells.loadLong(0) / divisor(cells);
    }

    @CodeOf("remainder")
    public static native Address reduceLong();

    @NoStackCheck
    private static long remainder(Address cells) {
        return cells.loadLong(0) % divisor(cells);
    }

    @Inline
    @NoStackCheck
    private static long divisor(Address cells) {
        long divisor = cells.loadLong(Routine.CELL_BYTES);
        if (divisor == 0) {
            Failures.division();
        }
        return divisor;
    }

    /** What the next two take for an opcode. They find its operands in two cells, and may read an unused one. */
    public static int operation(int opcode) {
        return opcode | (Kinds.isWide(Arithmetic.first(opcode)) ? FIRST_IS_WIDE : 0)
                | (Kinds.isWide(Arithmetic.second(opcode)) ? SECOND_IS_WIDE : 0);
    }

    @CodeOf("intOf")
    public static native Address computeInt();

    @NoStackCheck
    private static int intOf(Address cells, int operation) {
        return (int) longOf(cells, operation);
    }

    @CodeOf("longOf")
    public static native Address computeLong();

    @NoStackCheck
    private static long longOf(Address cells, int operation) {
        long first = read(cells, operation & FIRST_IS_WIDE);
        long second = read(cells.plus(Routine.CELL_BYTES), operation & SECOND_IS_WIDE);
        return Arithmetic.apply(operation & 0xff, first, second);
    }

    @Inline
    @Uninterruptible
    private static long read(Address cell, int isWide) {
        return isWide != 0 ? cell.loadLong(0) : cell.loadInt(0);
    }
}
