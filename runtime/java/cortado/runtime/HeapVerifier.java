package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Uninterruptible;

/** Checks that every reference leads to an object, and that the barriers have missed none. */
@Uninterruptible
final class HeapVerifier extends Tracer {
    static final HeapVerifier INSTANCE = new HeapVerifier();

    /** The object whose references are in hand, if stores to it need the barrier; else zero. */
    private static Address holder;

    /** Whether the check is of the incremental collector's marks. */
    private static boolean checksMarks;

    /** Checks that no root and no marked object leads to an unmarked one, just before a sweep. */
    void verifyMarks() {
        checksMarks = true;
        visitRoots();
        visitImage();
        int end = LiveMap.granuleAt(Heap.oldEnd);
        for (int granule = 0; (granule = LiveMap.nextLive(granule, end)) < end; ) {
            Address object = LiveMap.addressOf(granule);
            boolean unused = object.loadWord(ObjectHeader.CLASS).isZero();
            granule = unused ? granule + 1 : LiveMap.granuleAt(verifyObject(object));
        }
        checksMarks = false;
    }

    void verify() {
        holder = Address.zero();
        visitRoots();
        for (Address object = Heap.newStart; object.isBelow(Heap.newTop); ) {
            // The rest of a thread's buffer is still zero.
            boolean unused = object.loadWord(ObjectHeader.CLASS).isZero();
            object = unused ? object.plus(ObjectHeader.ALIGNMENT) : verifyObject(object);
        }
        for (Address root = Image.objectRoots; !root.loadWord(0).isZero(); root = root.plus(WORD_BYTES)) {
            verifyObject(holder = root.loadWord(0));
        }
        for (holder = LargeObjects.first(); !holder.isZero(); holder = LargeObjects.next(holder)) {
            verifyObject(holder);
        }
        for (holder = Heap.start; holder.isBelow(Heap.oldEnd); ) {
            boolean isGap = Build.WITH_C && holder.loadWord(ObjectHeader.CLASS).isZero();
            holder = isGap ? holder.plus(ObjectHeader.ALIGNMENT) : verifyObject(holder);
        }
        require(holder.is(Heap.oldEnd), "heap verifier: the last old object runs past its space\n");
    }

    @Override
    void visit(Address slot) {
        Address object = slot.loadWord(0);
        if (object.isZero()) {
            return;
        }
        boolean isIsland = Islands.exist() && Islands.holds(object);
        boolean isNew = !isIsland && object.minus(Heap.newStart).isBelow(Heap.newTop.minus(Heap.newStart));
        boolean inHeap = object.minus(Heap.start).isBelow(Heap.capacity)
                || Build.GC_STRESS != 0 && object.minus(Heap.otherSpace).isBelow(Heap.capacity);
        boolean isOld = isIsland || object.minus(Heap.start).isBelow(Heap.oldEnd.minus(Heap.start));
        require(!inHeap || isNew || isOld, "heap verifier: a reference leads to free memory\n");
        require(isObject(object), "heap verifier: a reference leads to no object\n");
        if (Incremental.ENABLED && checksMarks) {
            require(Marker.isLive(object), "heap verifier: marking missed an object\n");
        }
        if (Barrier.ENABLED && isNew && !holder.isZero()) {
            boolean noted = LargeObjects.isLarge(holder)
                    ? LargeObjects.isDirty(holder, slot.minus(holder))
                    : (holder.loadInt(ObjectHeader.STATUS) & ObjectHeader.WATCHED) == 0;
            require(noted, "heap verifier: the write barrier missed a store\n");
        }
    }

    /** Gives the object's end. */
    private Address verifyObject(Address object) {
        require(isObject(object), "heap verifier: an object has no class\n");
        visitRarely(object);
        return object.plus(ObjectHeader.sizeAt(object));
    }

    private static boolean isObject(Address object) {
        return isAligned(object) && isAligned(object.loadWord(ObjectHeader.CLASS))
                && ObjectHeader.classAt(object.loadWord(ObjectHeader.CLASS)) == Class.class;
    }

    private static boolean isAligned(Address address) {
        boolean inHeap = address.minus(Heap.start).isBelow(Heap.capacity);
        return !address.isZero() && address.and((inHeap ? ObjectHeader.ALIGNMENT : WORD_BYTES) - 1).isZero();
    }

    private static void require(boolean holds, String fault) {
        if (!holds) {
            Platform.fatal(fault);
        }
    }
}
