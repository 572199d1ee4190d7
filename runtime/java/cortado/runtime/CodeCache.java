package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;
import cortado.runtime.vm.LoadedMethod;

/**
 * The memory of the JIT's code, as a <em>block</em> for each method. It changes only while the world is stopped.
 *
 * <pre>
 * a block      | class | method's index | granules | offset of positions | frame table | code | positions |
 * a position   | class's serial | offset in its file | distance to the position that it is inlined in, or 0 |
 * </pre>
 *
 * A map beside it has a char for each granule: 0 if that is free, and otherwise 1 plus its place in its block.
 */
public final class CodeCache {
    private static final int MIRROR = 0;
    private static final int METHOD = 8;
    private static final int GRANULES = 12;
    public static final int POSITIONS = 16;
    public static final int TABLE = 20;

    public static final int SERIAL = 0;
    public static final int OFFSET = 4;
    public static final int OUTER = 8;
    public static final int POSITION_BYTES = 12;

    private static final int GRANULE_SHIFT = Build.IN_FIRMWARE ? 5 : 6;

    /** Set in the map, for a moment, at the start of a block that has a frame. */
    private static final int IN_USE = 0x8000;

    private static Address start;
    private static Address map;
    private static int capacity;

    /** No block has ever reached this place. */
    private static int end;

    /** Where the search for room starts. */
    private static int rover;

    private CodeCache() {}

    /**
     * Makes a block the code of a method. If there is no room, all code that has no frame is discarded first.
     *
     * @param cacheBytes the size of the cache, if it has none yet
     * @param entry an offset in the block
     * @return the block's address; zero if the method did not get it
     */
    @NoStackCheck
    public static Address install(
            int cacheBytes, byte[] bytes, int length, int entry, LoadedMethod method, Object[] constants) {
        int granules = (length - 1 >> GRANULE_SHIFT) + 1;
        Safepoints.takeToken();
        Safepoints.stopOthers();
        if (capacity == 0) {
            reserve(cacheBytes >> GRANULE_SHIFT);
        }
        boolean isPossible = granules <= capacity && granules < IN_USE && !method.isCompiled();
        int place = isPossible ? findRoom(granules) : -1;
        if (isPossible && place < 0) {
            Registers.call(discarder(), Address.zero());
            place = findRoom(granules);
        }
        Address block = place >= 0 && write(place, granules, bytes, length, method) ? blockAt(place) : Address.zero();
        if (!block.isZero()) {
            method.install(block.plus(entry), constants);
        }
        Safepoints.resumeOthers();
        Safepoints.releaseToken();
        return block;
    }

    @Inline
    @Uninterruptible
    static boolean holds(Address address) {
        return Build.HAS_JIT && address.minus(start).isBelow(Address.of(capacity << GRANULE_SHIFT));
    }

    @Uninterruptible
    static Address tableAround(Address address) {
        return blockAt(placeAround(address)).plus(TABLE);
    }

    /** That of a call, by its index among those of the block that has an address. */
    @Uninterruptible
    static Address positionOf(Address address, int call) {
        Address block = blockAt(placeAround(address));
        return block.plus(block.loadInt(POSITIONS) + call * POSITION_BYTES);
    }

    /** Frees the code of the classes that marking has not reached. */
    @Uninterruptible
    static void freeUnreached() {
        for (int place = 0; (place = nextBlock(place)) < end; place++) {
            if (LoadedMirrors.isUnreached(blockAt(place).loadWord(MIRROR))) {
                free(place);
            }
        }
    }

    @Uninterruptible
    private static void reserve(int granules) {
        int bytes = CodeMemory.rounded(granules << GRANULE_SHIFT);
        start = granules == 0 ? Address.zero() : Platform.reserve(Address.of(bytes + 2 * granules));
        map = start.plus(bytes);
        capacity = start.isZero() ? 0 : granules;
    }

    /** It goes round the cache once, and gives -1 if it finds none. */
    @Uninterruptible
    private static int findRoom(int granules) {
        for (int from = rover; ; from = 0) {
            for (int place = from, free = 0; place < capacity; place++) {
                if ((free = map.loadChar(2 * place) == 0 ? free + 1 : 0) == granules) {
                    rover = place + 1;
                    return rover - granules;
                }
            }
            if (from == 0) {
                return -1;
            }
        }
    }

    @Uninterruptible
    private static boolean write(int place, int granules, byte[] bytes, int length, LoadedMethod method) {
        Address block = blockAt(place);
        if (!CodeMemory.allowWrites(start, place << GRANULE_SHIFT, length)) {
            return false;
        }
        Memory.copyOut(bytes, 0, block, length);
        block.storeWord(MIRROR, Address.of(method.holder));
        block.storeInt(METHOD, method.index);
        block.storeInt(GRANULES, granules);
        if (!CodeMemory.allowRuns(start, place << GRANULE_SHIFT, length)) {
            return false;
        }
        for (int i = 0; i < granules; i++) {
            map.storeChar(2 * (place + i), (char) (i + 1));
        }
        end = place + granules > end ? place + granules : end;
        return true;
    }

    @CodeOf("discardUnused")
    private static native Address discarder();

    /** @param registers the block that describes the running thread's frames */
    @Uninterruptible
    private static Address discardUnused(Address registers, Address unused) {
        ThreadContext.store(ThreadContext.ANCHOR, registers);
        Address frame = Address.onStack(Frame.BYTES);
        for (Address context = Safepoints.contexts; !context.isZero(); context = Safepoints.next(context)) {
            Address anchor = ThreadContext.get(context, ThreadContext.ANCHOR);
            boolean found = !anchor.isZero() && Frame.first(frame, anchor);
            for (; found; found = Crossings.next(frame, context)) {
                if (holds(Frame.returnAddress(frame))) {
                    map.storeChar(2 * placeAround(Frame.returnAddress(frame)), (char) (IN_USE | 1));
                }
            }
        }
        for (int place = 0; (place = nextBlock(place)) < end; place++) {
            if (map.loadChar(2 * place) == 1) {
                Class<?> type = (Class<?>) blockAt(place).loadWord(MIRROR).toObject();
                ((LoadedMethod) type.loaded.methods[blockAt(place).loadInt(METHOD)]).discard();
                free(place);
            } else {
                map.storeChar(2 * place, (char) 1);
            }
        }
        return unused;
    }

    @Uninterruptible
    private static void free(int place) {
        for (int i = blockAt(place).loadInt(GRANULES); --i >= 0; ) {
            map.storeChar(2 * (place + i), (char) 0);
        }
        if (Build.FOR_DEBUGGER) {
            DebuggerEntries.remove(blockAt(place));
        }
    }

    /** The place of the first block from a place on, or the end. */
    @Uninterruptible
    private static int nextBlock(int place) {
        while (place < end && (map.loadChar(2 * place) & ~IN_USE) != 1) {
            place++;
        }
        return place;
    }

    @Inline
    @Uninterruptible
    private static int placeAround(Address address) {
        int place = address.minus(start).toInt() >> GRANULE_SHIFT;
        return place + 1 - (map.loadChar(2 * place) & ~IN_USE);
    }

    @Inline
    @Uninterruptible
    private static Address blockAt(int place) {
        return start.plus(place << GRANULE_SHIFT);
    }
}
