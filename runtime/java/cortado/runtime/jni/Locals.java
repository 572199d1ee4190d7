package cortado.runtime.jni;

import cortado.annotation.Cold;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.runtime.Address;
import cortado.runtime.Threads;
import java.util.Arrays;

/** One thread's local references: a stack of frames, with one for each native method and each {@code PushLocalFrame}. */
public final class Locals {
    private static final int FIRST_ROOM = 32;

    private Object[] objects = new Object[FIRST_ROOM];
    private int top;

    /** Where the innermost frame starts. */
    private int base;

    /** The deleted places below the top, with those of the innermost frame last. */
    private int[] holes = new int[FIRST_ROOM];

    private int holeCount;

    /** Lies just below a frame that C has pushed. */
    private record Boundary(int outerBase) {}

    private Locals() {}

    @Inline
    @NoStackCheck
    static Locals current() {
        Locals locals = Threads.current().locals;
        return locals != null ? locals : create();
    }

    /** The running thread's, with room to {@link #add} so many. */
    @Inline
    @NoStackCheck
    static Locals reserve(int count) {
        Locals locals = current();
        if (count > 0 && count > locals.objects.length - locals.top) {
            locals.grow(count);
        }
        return locals;
    }

    @Inline
    @NoStackCheck
    int base() {
        return base;
    }

    /** Begins a native method's frame, and gives where it starts. */
    @Inline
    @NoStackCheck
    int open() {
        return base = top;
    }

    /** Ends that frame, and any that C has left inside it. */
    @Inline
    @NoStackCheck
    void close(int start, int outerBase) {
        cut(start);
        base = outerBase;
    }

    @Inline
    @NoStackCheck
    Address add(Object object) {
        if (object == null) {
            return Address.zero();
        }
        if (object instanceof Class<?> type) {
            return ofClass(type);
        }
        return put(holeCount > 0 && holes[holeCount - 1] >= base ? holes[--holeCount] : top++, object);
    }

    /** The same in a frame that has just been opened, and so has no holes. */
    @Inline
    @NoStackCheck
    Address addArgument(Object object) {
        return object == null ? Address.zero() : put(top++, object);
    }

    @Inline
    @NoStackCheck
    static Address ofClass(Class<?> type) {
        return Address.of(type).plus(Handles.CLASS);
    }

    /** What a native method has returned. With an exception pending, the handle may be junk. */
    @Inline
    @NoStackCheck
    static Object result(Address handle) {
        return Threads.current().heldException == null ? Handles.resolve(handle) : null;
    }

    /** Null for a reference that is no longer valid. */
    @Inline
    @NoStackCheck
    Object get(int index) {
        return index < top ? objects[index] : null;
    }

    void delete(int index) {
        if (get(index) != null) {
            objects[index] = null;
            if (index >= base) {
                holes[holeCount++] = index;
            }
        }
    }

    /** There must be room for one more. */
    void push() {
        objects[top] = new Boundary(base);
        base = ++top;
    }

    /** Does nothing unless C has pushed the innermost frame. */
    void pop() {
        if (base > 0 && objects[base - 1] instanceof Boundary boundary) {
            cut(base - 1);
            base = boundary.outerBase();
        }
    }

    @Inline
    @NoStackCheck
    private Address put(int index, Object object) {
        objects[index] = object;
        return Address.of(index + 1 << Handles.KIND_BITS);
    }

    /** A hole is below the top, so a frame with no references has none. */
    @Inline
    @NoStackCheck
    private void cut(int end) {
        int index = top;
        if (index > end) {
            Object[] places = objects;
            do {
                places[--index] = null;
            } while (index != end);
            top = end;
            if (holeCount != 0) {
                dropHoles();
            }
        }
    }

    @Cold
    @NoStackCheck
    private void dropHoles() {
        while (holeCount > 0 && holes[holeCount - 1] >= top) {
            holeCount--;
        }
    }

    @Cold
    private static Locals create() {
        return Threads.current().locals = new Locals();
    }

    @Cold
    private void grow(int count) {
        int room = Math.max(top + count, 2 * objects.length);
        holes = Arrays.copyOf(holes, room);
        // The analysis must see that this is exactly an Object[], so that a store needs no check.
        Object[] larger = new Object[room];
        System.arraycopy(objects, 0, larger, 0, top);
        objects = larger;
    }
}
