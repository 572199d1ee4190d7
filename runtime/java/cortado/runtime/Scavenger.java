package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Copies the live new objects to the end of the old ones, by Cheney's scan.
 *
 * <p>An object that has been copied has its new address, plus 1, in place of its class. Referents count as strong.
 */
@Uninterruptible
final class Scavenger extends Tracer {
    static final Scavenger INSTANCE = new Scavenger();

    private static Address newBytes;

    /** There must be room for all new objects. */
    void collect() {
        newBytes = Heap.newTop.minus(Heap.newStart);
        if (Build.WITH_C) {
            Islands.addPinned(Heap.newStart, Heap.newTop);
        }
        Address scan = Heap.oldEnd;
        visitRoots();
        for (Address entry = Barrier.remembered; entry.isBelow(Barrier.rememberedEnd); entry = entry.plus(WORD_BYTES)) {
            visitRarely(entry.loadWord(0));
            Barrier.watch(entry.loadWord(0));
        }
        Barrier.rememberedEnd = Barrier.remembered;
        if (LargeObjects.ENABLED) {
            LargeObjects.visitCards(this);
        }
        for (; scan.isBelow(Heap.oldEnd); scan = scan.plus(ObjectHeader.sizeAt(scan))) {
            visitObject(scan);
        }
    }

    @Inline
    @Override
    void visit(Address slot) {
        Address object = slot.loadWord(0);
        if (!object.minus(Heap.newStart).isBelow(newBytes)) {
            return;
        }
        Address forwarded = object.loadWord(ObjectHeader.CLASS);
        if (!forwarded.and(1).isZero()) {
            slot.storeWord(0, forwarded.minus(1));
            return;
        }
        if (Islands.exist() && (object.loadInt(ObjectHeader.STATUS) & ObjectHeader.WATCHED) != 0) {
            return;
        }
        Address copy = Heap.oldEnd;
        Address bytes = ObjectHeader.sizeAt(object);
        Heap.oldEnd = copy.plus(bytes);
        Memory.moveObject(copy, object, bytes);
        Barrier.watch(copy);
        object.storeWord(ObjectHeader.CLASS, copy.plus(1));
        slot.storeWord(0, copy);
    }
}
