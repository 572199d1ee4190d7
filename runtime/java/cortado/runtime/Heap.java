package cortado.runtime;

import static cortado.runtime.Build.GC_STRESS;
import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.CodeOf;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;

/**
 * The memory for objects, and the steps of a collection. The {@link Collector} makes the choices.
 *
 * <pre>
 * start        oldEnd    newStart               newTop    newEnd    start + capacity
 * | old objects |  gap   | new objects, buffers |  free   |  gap    |
 * </pre>
 *
 * All of it is reserved at start-up. On Linux, the kernel supplies pages as they are first touched.
 * {@link LargeObjects} are elsewhere, but count against the capacity. The {@link Incremental} collector has no range for
 * new objects: its objects and {@link Holes} are mixed, and {@code oldEnd} is the furthest that objects have reached.
 */
public final class Heap {
    /** Small enough that the zeroed memory is still in the cache when it is used, or that threads can share a tiny heap. */
    private static final int BUFFER_BYTES = Build.IN_FIRMWARE ? 256 : 16 << 10;

    /** The least size of an object that holds a reference. */
    private static final int LEAST_HOLDER_SHIFT = 4;

    private static final int POISON = 0xdeadbeef;

    // What a thread asks of a collection: a size, and the least effort.
    private static final int WANTED = 0;
    private static final int EFFORT = 8;

    private static final SpinLock LOCK = new SpinLock();

    static Address start;
    static Address capacity;
    static Address oldEnd;
    static Address newStart;
    static Address newTop;

    /** Under stress, where the next collection of the whole heap moves everything to. */
    static Address otherSpace;

    private static Address newEnd;

    /** The size of the old and large objects at which the whole heap is to be collected. */
    private static Address threshold;

    private static int allocationsUntilStress = GC_STRESS;

    private Heap() {}

    /** Collects the whole heap now. */
    @NoStackCheck
    public static void collect() {
        if (Incremental.ENABLED && !LoadedMirrors.exist()) {
            Incremental.collect();
        } else {
            collectFor(Address.zero(), Collector.WHOLE);
        }
    }

    /** The most that the heap can grow to, in bytes. */
    public static long capacity() {
        return capacity.toLong();
    }

    /** The bytes that the heap may fill before the next collection. */
    @Uninterruptible
    public static long committed() {
        return Incremental.ENABLED
                ? Memory.most(oldBytes(), takenBytes()).toLong()
                : oldBytes().plus(newEnd.minus(newStart)).toLong();
    }

    /** The bytes that objects take, dead or alive. */
    @Uninterruptible
    public static long used() {
        Address unused = ThreadContext.load(ThreadContext.LIMIT).minus(ThreadContext.load(ThreadContext.CURSOR));
        return takenBytes().minus(unused).toLong();
    }

    /** Reserves the heap. On Linux it is a smaller one, if the address space has no room for the limit. */
    @Uninterruptible
    static void initialize() {
        Address wanted = Address.of(Build.HEAP_LIMIT);
        if (Build.HEAP_LIMIT == 0) {
            Address room = Platform.heapRoom();
            wanted = room.minus(tableBytes(room)).shiftRight(GC_STRESS == 0 ? 0 : 1);
        }
        while (!reserve(wanted.and(-ObjectHeader.ALIGNMENT))) {
            wanted = wanted.shiftRight(1);
            if (Build.IN_FIRMWARE) {
                Platform.fatal("the heap does not fit in RAM: lower --heap or --stack\n");
            } else if (wanted.isBelow(Address.of(ObjectHeader.ALIGNMENT))) {
                Platform.fatal("cannot reserve memory for the heap\n");
            }
        }
        oldEnd = start;
        Collector.CHOSEN.arrange(capacity, Address.zero());
    }

    /** The size of a list with a word for each object that can hold a reference. */
    @Uninterruptible
    static Address bytesToListHolders(Address heapBytes) {
        return heapBytes.shiftRight(LEAST_HOLDER_SHIFT).plus(Image.objectRootCount + 1).shiftLeft(WORD_BYTES == 8 ? 3 : 2);
    }

    /** No longer array, with elements of this size, can fit. */
    @Uninterruptible
    static int longestArray(int elementShift) {
        return Memory.least(capacity.shiftRight(elementShift), Address.of(Integer.MAX_VALUE)).toInt();
    }

    /**
     * Zeroed memory for an object that the thread's buffer has no room for. It must get a header at once.
     * For a size that {@link Chunks#isLong}, it is a filler instead.
     */
    @NoStackCheck
    static Address allocate(Address bytes) {
        if (Build.ON_BOARD) {
            Traps.refuseInHandler();
        }
        Address block = Incremental.ENABLED ? Incremental.allocate(bytes) : take(bytes);
        if (block.isZero() && (block = collectFor(bytes, Collector.ROUTINE)).isZero()) {
            Failures.outOfMemory();
        }
        return block;
    }

    @Uninterruptible
    static int granules() {
        return capacity.shiftRight(LiveMap.GRANULE_SHIFT).toInt();
    }

    @Uninterruptible
    static Address oldBytes() {
        return oldEnd.minus(start).plus(LargeObjects.ENABLED ? LargeObjects.bytes : Address.zero());
    }

    @Uninterruptible
    static boolean isPastThreshold() {
        return threshold.isBelow(oldBytes());
    }

    /** Lets the old and large objects grow by this much. */
    @Uninterruptible
    static void setThreshold(Address growth) {
        threshold = oldBytes().plus(growth);
    }

    /** Makes this the range for new objects. */
    @Uninterruptible
    static void open(Address from, Address bytes) {
        newEnd = from.plus(bytes.and(-ObjectHeader.ALIGNMENT));
        if (Islands.exist()) {
            from = Islands.skip(from, Address.of(1), newEnd);
            newEnd = Islands.holds(from) ? from : newEnd;
        }
        newStart = from;
        newTop = from;
    }

    /** Whether a compaction moves every object to the other space. */
    @Inline
    @Uninterruptible
    static boolean changesSpace() {
        return GC_STRESS != 0 && !Islands.exist();
    }

    /** Takes note that every live object is now between the start and {@code end}, or under stress in the other space. */
    @Uninterruptible
    static void packed(Address end) {
        if (changesSpace()) {
            spoil(start, oldEnd);
            Address emptied = start;
            start = otherSpace;
            otherSpace = emptied;
        }
        oldEnd = end;
    }

    /** Overwrites free memory, so that a reference that the collector missed fails at once. */
    @Uninterruptible
    static void spoil(Address from, Address to) {
        Memory.fillWords(from, to, Address.of(POISON));
    }

    /** Takes every thread's buffer away. The world is stopped. */
    @Uninterruptible
    static void retireBuffers() {
        for (Address context = Safepoints.contexts; !context.isZero(); context = Safepoints.next(context)) {
            ThreadContext.set(context, ThreadContext.CURSOR, Address.zero());
            ThreadContext.set(context, ThreadContext.LIMIT, Address.zero());
        }
    }

    /** Stops the world and collects, with more effort each time, until there is room for so many bytes. Takes them. */
    @NoStackCheck
    static Address collectFor(Address wanted, int effort) {
        Address request = Address.onStack(16);
        request.storeWord(WANTED, wanted);
        request.storeInt(EFFORT, effort);
        return Registers.call(collector(), request);
    }

    @CodeOf("collectAndTake")
    private static native Address collector();

    @Uninterruptible
    private static Address collectAndTake(Address registers, Address request) {
        Address wanted = request.loadWord(WANTED);
        Safepoints.takeToken(registers);
        // Another thread may have collected while this one waited for the token.
        Address block = Parts.threads() && !wanted.isZero() ? take(wanted) : Address.zero();
        if (block.isZero()) {
            long began = Parts.gcLog() ? Platform.steadyTime() : 0;
            long before = Parts.gcLog() ? used() : 0;
            Safepoints.stopOthers();
            int effort = request.loadInt(EFFORT);
            do {
                effort = collectOnce(effort, wanted);
            } while (!wanted.isZero() && (block = take(wanted)).isZero() && effort++ < Collector.DESPERATE);
            Safepoints.resumeOthers();
            if (Parts.gcLog()) {
                GcLog.record(effort == Collector.ROUTINE ? "young" : "whole", before, began);
            }
        }
        Safepoints.releaseToken();
        return block;
    }

    @Uninterruptible
    private static int collectOnce(int effort, Address wanted) {
        retireBuffers();
        if (Build.GC_VERIFY && !Incremental.ENABLED) {
            HeapVerifier.INSTANCE.verify();
        }
        Address space = start;
        effort = Collector.CHOSEN.collect(effort);
        if (GC_STRESS != 0) {
            if (!Islands.exist()) {
                spoil(space.is(start) ? Memory.most(oldEnd, newStart) : newStart, newTop);
            }
            allocationsUntilStress = GC_STRESS;
        }
        Collector.CHOSEN.arrange(capacity.minus(oldBytes()), wanted);
        if (!Build.IN_FIRMWARE && effort != Collector.ROUTINE) {
            giveBack();
        }
        if (Build.GC_VERIFY) {
            HeapVerifier.INSTANCE.verify();
        }
        return effort;
    }

    /** Returns the pages that will not be needed before the next collection of the whole heap. */
    @Uninterruptible
    private static void giveBack() {
        Address needed = start.plus(Memory.least(threshold.minus(LargeObjects.bytes), capacity));
        discard(needed, newStart);
        discard(Memory.most(needed, newEnd), start.plus(capacity));
        Platform.discard(LiveMap.endFor(needed.minus(start)), LiveMap.endFor(capacity).plus(Marker.bytesFor(capacity)));
    }

    @Inline
    @Uninterruptible
    private static void discard(Address from, Address to) {
        if (Islands.exist()) {
            Islands.discardAround(from, to);
        } else {
            Platform.discard(from, to);
        }
    }

    /** The bytes of objects and of buffers. */
    @Uninterruptible
    private static Address takenBytes() {
        return Incremental.ENABLED
                ? Address.of(granules() - Holes.free).shiftLeft(LiveMap.GRANULE_SHIFT)
                : oldBytes().plus(newTop.minus(newStart));
    }

    /** Zero if it is time to collect. */
    @Uninterruptible
    private static Address take(Address bytes) {
        if (Incremental.ENABLED) {
            return IncrementalAllocator.take(bytes);
        }
        Address block = Address.zero();
        Address end = block;
        LOCK.lock();
        if (GC_STRESS != 0 && --allocationsUntilStress < 0) {
            LOCK.unlock();
            return block;
        }
        if (LargeObjects.ENABLED && !bytes.isBelow(leastLargeBytes())) {
            block = takeLarge(bytes);
        } else {
            if (ThreadContext.load(ThreadContext.LIMIT).is(newTop)) {
                newTop = ThreadContext.load(ThreadContext.CURSOR);
                ThreadContext.store(ThreadContext.LIMIT, newTop);
            }
            Address limit = newEnd;
            if (Islands.exist()) {
                newTop = Islands.skip(newTop, bytes, newEnd);
                limit = Islands.limitFrom(newTop, newEnd);
            }
            if (!limit.minus(newTop).isBelow(bytes)) {
                block = newTop;
                Address cursor = block.plus(bytes);
                // Under stress there is no buffer, so that every allocation is counted.
                end = cursor.plus(Memory.least(limit.minus(cursor), Address.of(GC_STRESS == 0 ? BUFFER_BYTES : 0)));
                newTop = end;
                ThreadContext.store(ThreadContext.CURSOR, cursor);
                ThreadContext.store(ThreadContext.LIMIT, end);
            }
        }
        LOCK.unlock();
        if (!end.isZero() && Chunks.isLong(bytes)) {
            Chunks.formatAsFiller(block, bytes);
            Memory.fillWords(block.plus(bytes), end, Address.zero());
        } else if (!end.isZero()) {
            Memory.fillWords(block, end, Address.zero());
        }
        return block;
    }

    /** Fresh pages cost a fault each, so an object that takes little of the nursery is better off there. */
    @Inline
    @Uninterruptible
    private static Address leastLargeBytes() {
        Address least = Address.of(LargeObjects.LEAST_BYTES);
        boolean isPlainNursery = Build.FOR_SPEED && Barrier.ENABLED && !Islands.exist();
        return isPlainNursery ? Memory.most(least, newEnd.minus(newStart).shiftRight(5)) : least;
    }

    @Uninterruptible
    private static Address takeLarge(Address bytes) {
        Address room = capacity.minus(oldBytes()).minus(newTop.minus(newStart));
        if (room.isBelow(bytes) || threshold.isBelow(oldBytes().plus(bytes))) {
            return Address.zero();
        }
        newEnd = newTop.plus(Memory.least(newEnd.minus(newTop), room.minus(bytes)));
        return LargeObjects.allocate(bytes);
    }

    @Uninterruptible
    private static Address tableBytes(Address heapBytes) {
        Address forAll = LiveMap.bytesFor(heapBytes).plus(Marker.bytesFor(heapBytes));
        return forAll.plus(Barrier.bytesFor(heapBytes)).plus(Holes.bytesFor(heapBytes));
    }

    /** Takes memory for the heap, with the collector's tables after it. */
    @Uninterruptible
    private static boolean reserve(Address bytes) {
        Address spaces = GC_STRESS == 0 ? bytes : bytes.shiftLeft(1);
        Address all = spaces.plus(tableBytes(bytes));
        boolean fits = !all.isBelow(spaces) && !(Build.ON_BOARD && Platform.heapRoom().isBelow(all));
        start = fits ? Platform.reserve(all) : Address.zero();
        capacity = bytes;
        otherSpace = start.plus(bytes);
        LiveMap.place(start.plus(spaces));
        Address table = LiveMap.endFor(bytes);
        Marker.place(table);
        if (Barrier.ENABLED) {
            Barrier.place(table.plus(Marker.bytesFor(bytes)), Barrier.bytesFor(bytes));
        } else if (Incremental.ENABLED) {
            Holes.place(table.plus(Marker.bytesFor(bytes)));
        }
        return !start.isZero();
    }
}
