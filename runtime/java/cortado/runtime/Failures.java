package cortado.runtime;

import cortado.annotation.Cold;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/** What compiled code calls when a check fails. Each throws. */
public final class Failures {
    /** Thrown when there is no room even to say where memory ran out. */
    private static final OutOfMemoryError EXHAUSTED = new OutOfMemoryError("Java heap space");

    private static boolean reportingOutOfMemory;

    private Failures() {}

    @Cold
    public static void nullPointer() {
        throw new NullPointerException();
    }

    @Cold
    public static void index(int index, int length) {
        throw new ArrayIndexOutOfBoundsException(
                Texts.join("Index ", Texts.decimal(index), " out of bounds for length ", Texts.decimal(length)));
    }

    @Cold
    static void division() {
        throw new ArithmeticException("/ by zero");
    }

    @Cold
    public static void arrayLength(int length) {
        if (length < 0) {
            throw new NegativeArraySizeException(Texts.decimal(length));
        }
        if (length == Integer.MAX_VALUE) {
            throw new OutOfMemoryError("Requested array size exceeds VM limit");
        }
        outOfMemory();
    }

    @Cold
    static void cast(Object object, Class<?> type) {
        throw new ClassCastException(
                Texts.join("class ", object.getClass().getName(), " cannot be cast to class ", type.getName()));
    }

    @Cold
    static void arrayStore(Object element) {
        throw new ArrayStoreException(element.getClass().getName());
    }

    /** A call found no method, or only an abstract one. */
    @Cold
    static void abstractMethod() {
        throw new AbstractMethodError();
    }

    /** Returns if the limit was only raised to make this thread stop. */
    @Cold
    @NoStackCheck
    static void stackOverflow() {
        Address limit = ThreadContext.load(ThreadContext.TRUE_STACK_LIMIT);
        if (Parts.threads() && limit.isBelow(Address.onStack(8))) {
            Safepoints.poll();
            return;
        }
        // Making the error takes stack too, which comes from the reserve below the limit.
        setStackLimit(Address.zero());
        try {
            throw new StackOverflowError();
        } finally {
            setStackLimit(limit);
        }
    }

    @Cold
    @NoStackCheck
    static void outOfMemory() {
        if (reportingOutOfMemory) {
            throw EXHAUSTED;
        }
        reportingOutOfMemory = true;
        try {
            throw new OutOfMemoryError("Java heap space");
        } finally {
            reportingOutOfMemory = false;
        }
    }

    @Uninterruptible
    private static void setStackLimit(Address limit) {
        ThreadContext.store(ThreadContext.TRUE_STACK_LIMIT, limit);
        ThreadContext.store(ThreadContext.STACK_LIMIT, limit);
    }
}
