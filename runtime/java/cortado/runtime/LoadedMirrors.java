package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * The {@link Class} objects that were made while the program ran. They lie outside the heap, since every instance
 * has the address of one.
 *
 * <pre>
 * | next | serial | tag | state | statics' list | mirror | static fields |
 * | offsets of references, 0 | the same for statics |
 * </pre>
 *
 * They are roots, except while the whole heap is marked. Then one counts only if a reference or an instance leads to
 * it, and the others are freed. The list grows at its head, and shrinks only while the world is stopped.
 */
public final class LoadedMirrors {
    // From a mirror.
    private static final int HEADER_BYTES = 32;
    private static final int NEXT = -HEADER_BYTES;
    private static final int STATIC_REFERENCES = NEXT + 8;
    private static final int SERIAL = STATIC_REFERENCES + 8;
    private static final int TAG = SERIAL + 4;
    private static final int STATE = TAG + 4;

    private static final int VISITED = 0;
    private static final int UNREACHED = 1;
    private static final int UNVISITED = 2;

    /** So many classes may come before the dead ones are first looked for. */
    private static final int LEAST_ALLOWANCE = Build.IN_FIRMWARE ? 32 : 1024;

    private static final SpinLock LOCK = new SpinLock();

    static boolean isSifting;

    private static Address first;
    private static int lastSerial;
    private static int allowance = LEAST_ALLOWANCE;

    private LoadedMirrors() {}

    /**
     * A mirror that has only what the collector reads of it.
     *
     * @param bytes its size with the static fields
     * @param references the offsets of the references that its instances add to those of the superclass
     */
    public static Class<?> make(int bytes, int[] staticReferences, Class<?> superclass, int[] references) {
        int inherited = 0;
        while (superclass.referenceOffsets.loadInt(4 * inherited) != 0) {
            inherited++;
        }
        int lists = bytes + 7 & -8;
        int offsets = inherited + references.length + staticReferences.length + 2;
        Address size = Address.of(HEADER_BYTES + lists + 4 * offsets + 7 & -8);
        if (--allowance < 0) {
            sift();
        }
        Address block = NativeMemory.allocate(size);
        if (block.isZero()) {
            sift();
            if ((block = NativeMemory.allocate(size)).isZero()) {
                throw new OutOfMemoryError("Metaspace");
            }
        }
        Memory.fillWords(block, block.plus(size), Address.zero());
        Address mirror = block.plus(HEADER_BYTES);
        Memory.move(mirror.plus(lists), superclass.referenceOffsets, Address.of(4 * inherited));
        Address statics = copy(references, mirror.plus(lists + 4 * inherited));
        copy(staticReferences, statics);
        mirror.storeWord(STATIC_REFERENCES, statics);
        return publish(mirror, mirror.plus(lists));
    }

    /** A number that no other class has had. */
    @Inline
    @Uninterruptible
    public static int serialOf(Class<?> type) {
        return Address.of(type).loadInt(SERIAL);
    }

    /** Null if the class has been freed. */
    @Uninterruptible
    public static Class<?> withSerial(int serial) {
        return find(SERIAL, serial);
    }

    /** Null if no class has the tag. */
    @Uninterruptible
    public static Class<?> withTag(int tag) {
        return find(TAG, tag);
    }

    /** Gives a class a number, not 0, by which it can be found for as long as it lives. */
    @Uninterruptible
    public static void setTag(Class<?> type, int tag) {
        Address.of(type).storeInt(TAG, tag);
    }

    @Inline
    @Uninterruptible
    static boolean exist() {
        return Build.LOADS_CLASSES && !first.isZero();
    }

    @Uninterruptible
    static void visitRoots(Tracer tracer) {
        for (Address mirror = first; !mirror.isZero() && !isSifting; mirror = mirror.loadWord(NEXT)) {
            visit(tracer, mirror);
        }
    }

    @Uninterruptible
    static void beginSifting() {
        isSifting = exist();
        for (Address mirror = first; !mirror.isZero(); mirror = mirror.loadWord(NEXT)) {
            mirror.storeInt(STATE, UNREACHED);
        }
    }

    /** Notes a reference, which may be null. */
    @Uninterruptible
    static void note(Address object) {
        if (!object.isZero()) {
            Class<?> type = ObjectHeader.classAt(object);
            Address mirror = type == Class.class ? object : Address.of(type);
            if (isUnreached(mirror)) {
                mirror.storeInt(STATE, UNVISITED);
            }
        }
    }

    /** Whether an object is a class that marking has not reached. */
    @Uninterruptible
    static boolean isUnreached(Address object) {
        return !object.isZero() && ObjectHeader.classAt(object) == Class.class
                && ((Class<?>) object.toObject()).number == TypeChecks.FOREIGN && object.loadInt(STATE) == UNREACHED;
    }

    /** Visits those that have been reached since the last time. Tells whether there were any. */
    @Uninterruptible
    static boolean visitReached(Tracer marker) {
        boolean any = false;
        for (Address mirror = first; !mirror.isZero(); mirror = mirror.loadWord(NEXT)) {
            if (mirror.loadInt(STATE) == UNVISITED) {
                mirror.storeInt(STATE, VISITED);
                visit(marker, mirror);
                any = true;
            }
        }
        return any;
    }

    /** Frees those that marking has not reached, with their code. */
    @Uninterruptible
    static void finishSifting() {
        isSifting = false;
        if (Build.HAS_JIT) {
            CodeCache.freeUnreached();
        }
        Address kept = Address.zero();
        allowance = LEAST_ALLOWANCE;
        for (Address mirror = first, next; !mirror.isZero(); mirror = next) {
            next = mirror.loadWord(NEXT);
            if (mirror.loadInt(STATE) != UNREACHED) {
                kept = mirror;
                allowance++;
                continue;
            }
            if (kept.isZero()) {
                first = next;
            } else {
                kept.storeWord(NEXT, next);
            }
            NativeMemory.free(mirror.minus(HEADER_BYTES));
        }
    }

    /** Only a collection that stops the world can tell which classes are dead. */
    @NoStackCheck
    static void sift() {
        allowance = LEAST_ALLOWANCE;
        Heap.collectFor(Address.zero(), Collector.WHOLE);
    }

    /** Gives the place after the list's closing zero. */
    private static Address copy(int[] offsets, Address to) {
        for (int offset : offsets) {
            to.storeInt(0, offset);
            to = to.plus(4);
        }
        return to.plus(4);
    }

    @Uninterruptible
    private static Class<?> publish(Address mirror, Address references) {
        mirror.storeWord(ObjectHeader.CLASS, Address.of(Class.class));
        Class<?> type = (Class<?>) mirror.toObject();
        type.number = type.firstSubtype = TypeChecks.FOREIGN;
        type.referenceOffsets = references;
        type.holdsReferences = references.loadInt(0) != 0;
        LOCK.lock();
        mirror.storeInt(SERIAL, ++lastSerial);
        mirror.storeWord(NEXT, first);
        Fences.release();
        first = mirror;
        LOCK.unlock();
        return type;
    }

    @Uninterruptible
    private static Class<?> find(int field, int value) {
        Address mirror = first;
        while (!mirror.isZero() && mirror.loadInt(field) != value) {
            mirror = mirror.loadWord(NEXT);
        }
        return (Class<?>) mirror.toObject();
    }

    @Uninterruptible
    private static void visit(Tracer tracer, Address mirror) {
        tracer.visitRarely(mirror);
        for (Address offsets = mirror.loadWord(STATIC_REFERENCES); offsets.loadInt(0) != 0; offsets = offsets.plus(4)) {
            tracer.visit(mirror.plus(offsets.loadInt(0)));
        }
    }
}
