package cortado.runtime;

import static cortado.runtime.Images.FLAGS;

import cortado.annotation.Uninterruptible;

/**
 * Frees the modules that nothing refers to, as part of marking the whole heap. The world is stopped.
 *
 * <p>While it <em>sifts</em>, the static fields of a module are roots only once the module is reached. That is by being
 * held, by a frame, by a reference to one of its objects, by an instance that needs its methods, or by another module
 * that uses one of its items.
 */
@Uninterruptible
final class Unloading {
    /** The program has asked for it, and has not released it. */
    private static final int HELD = 1;

    /** It can never go. */
    private static final int PINNED = 8;

    private static final int UNREACHED = 2;
    private static final int UNVISITED = 4;

    static boolean isSifting;

    private static final SpinLock LOCK = new SpinLock();

    /** How many threads hold bare addresses of modules. */
    private static int objections;

    /** The class that was noted last. */
    private static Address lastClass;

    private Unloading() {}

    /** Keeps every module loaded until {@link #allow}. */
    static void forbid() {
        object(1);
    }

    static void allow() {
        object(-1);
    }

    static void hold(Address state) {
        change(state, 0, HELD);
    }

    static void release(Address state) {
        change(state, HELD, 0);
    }

    static void pin(Address state) {
        change(state, 0, PINNED);
    }

    static void begin() {
        boolean anyReleased = false;
        for (Address state = Images.first; !state.isZero(); state = Images.next(state)) {
            anyReleased |= state.loadInt(FLAGS) == 0;
        }
        isSifting = anyReleased && objections == 0;
        lastClass = Address.zero();
        for (Address state = Images.first; !state.isZero() && isSifting; state = Images.next(state)) {
            state.storeInt(FLAGS, state.loadInt(FLAGS) == 0 ? UNREACHED : state.loadInt(FLAGS) | UNVISITED);
        }
    }

    /** Notes a reference, which may be null. */
    static void noteObject(Address object) {
        if (object.isZero()) {
            return;
        }
        if (!object.minus(Heap.start).isBelow(Heap.capacity)) {
            note(object);
        }
        Class<?> type = ObjectHeader.classAt(object);
        if (type.number == TypeChecks.FOREIGN && !Address.of(type).is(lastClass)) {
            lastClass = Address.of(type);
            note(lastClass);
            noteMaker(type);
        }
    }

    /** Whether an object is in a module that marking has not reached. */
    static boolean goesWithModule(Address object) {
        Address state = Images.around(object);
        return !state.isZero() && state.loadInt(FLAGS) == UNREACHED;
    }

    /** Notes any address. */
    private static void note(Address address) {
        Address state = Images.around(address);
        if (!state.isZero()) {
            reach(state);
        }
    }

    static void reach(Address state) {
        if (state.loadInt(FLAGS) == UNREACHED) {
            state.storeInt(FLAGS, UNVISITED);
        }
    }

    /** Visits the roots of the modules that have been reached since the last time. Tells whether there were any. */
    static boolean visitReached(Tracer marker) {
        boolean any = false;
        for (Address state = Images.first; !state.isZero(); state = Images.next(state)) {
            if ((state.loadInt(FLAGS) & UNVISITED) != 0) {
                state.storeInt(FLAGS, state.loadInt(FLAGS) & ~UNVISITED);
                Images.visitRoots(marker, state);
                for (int index = ModuleImage.count(Images.imageOf(state), ModuleImage.ITEMS); --index >= 0; ) {
                    note(Images.item(state, index).loadWord(0));
                }
                any = true;
            }
        }
        return any;
    }

    /** Frees those that marking has not reached. */
    static void finish() {
        isSifting = false;
        Address kept = Address.zero();
        for (Address state = Images.first, next; !state.isZero(); state = next) {
            next = Images.next(state);
            if (state.loadInt(FLAGS) != UNREACHED) {
                kept = state;
                continue;
            }
            if (kept.isZero()) {
                Images.first = next;
            } else {
                kept.storeWord(Images.NEXT, next);
            }
            ModuleSource.free(state);
        }
    }

    private static void change(Address state, int cleared, int set) {
        LOCK.lock();
        state.storeInt(FLAGS, state.loadInt(FLAGS) & ~cleared | set);
        LOCK.unlock();
    }

    private static void object(int change) {
        LOCK.lock();
        objections += change;
        LOCK.unlock();
    }

    /** One module that makes the class is enough: each has the methods that the base and it itself call. */
    private static void noteMaker(Class<?> type) {
        Address maker = Address.zero();
        for (Address state = Images.first; !state.isZero(); state = Images.next(state)) {
            if (ModuleMethods.serves(state, type)) {
                if (state.loadInt(FLAGS) != UNREACHED) {
                    return;
                }
                maker = state;
            }
        }
        if (!maker.isZero()) {
            reach(maker);
        }
    }
}
