package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/** Visits the words that hold references: those of one object, or the roots. The world is stopped. */
@Uninterruptible
abstract class Tracer {
    /** The slot may hold null, or an object of the image. */
    abstract void visit(Address slot);

    /** Visits the referent of a {@link java.lang.ref.Reference}. */
    void visitReferent(Address reference) {
        visit(References.referentSlot(reference));
    }

    @Inline
    final void visitObject(Address object) {
        Class<?> type = ObjectHeader.classAt(object);
        if (!type.holdsReferences) {
            return;
        }
        if (type.elementShift < 0) {
            for (Address offsets = type.referenceOffsets; offsets.loadInt(0) != 0; offsets = offsets.plus(4)) {
                visit(object.plus(offsets.loadInt(0)));
            }
            if (Parts.references() && type.weak) {
                visitReferent(object);
            }
        } else {
            Address slot = object.plus(type.baseBytes);
            for (int left = object.loadInt(ObjectHeader.LENGTH); left > 0; left--, slot = slot.plus(WORD_BYTES)) {
                visit(slot);
            }
        }
    }

    /** Visits the static fields, and each thread's frames, monitors and pins. */
    final void visitRoots() {
        visitWords(Image.staticRoots, Image.staticRoots.plus(Image.staticRootCount * WORD_BYTES), WORD_BYTES);
        if (Parts.modules()) {
            Images.visitRoots(this);
        }
        if (Build.LOADS_CLASSES) {
            LoadedMirrors.visitRoots(this);
        }
        Address frame = Address.onStack(Frame.BYTES);
        for (Address context = Safepoints.contexts; !context.isZero(); context = Safepoints.next(context)) {
            visit(ThreadContext.slot(context, ThreadContext.THREAD));
            if (Chunks.areNeeded()) {
                visit(ThreadContext.slot(context, ThreadContext.PAUSED_EXCEPTION));
            }
            Address locks = ThreadContext.get(context, ThreadContext.LOCKS);
            visitWords(locks, ThreadContext.get(context, ThreadContext.LOCKS_TOP), Monitors.ENTRY_BYTES);
            for (Address pin = Pins.first(context); !pin.isZero(); pin = Pins.next(pin)) {
                visit(Pins.slot(pin));
            }
            Address anchor = ThreadContext.get(context, ThreadContext.ANCHOR);
            boolean found = !anchor.isZero() && Frame.first(frame, anchor);
            for (; found; found = Crossings.next(frame, context)) {
                for (int left = Frame.beginReferences(frame); left > 0; left--) {
                    visit(Frame.nextReference(frame));
                }
            }
        }
    }

    /** Visits the objects of the image that can refer to the heap. */
    final void visitImage() {
        for (Address root = Image.objectRoots; !root.loadWord(0).isZero(); root = root.plus(WORD_BYTES)) {
            visitRarely(root.loadWord(0));
        }
    }

    /** {@link #visitObject}, for where speed is not worth a copy of it. */
    final void visitRarely(Address object) {
        visitObject(object);
    }

    final void visitWords(Address slot, Address end, int stride) {
        for (; slot.isBelow(end); slot = slot.plus(stride)) {
            visit(slot);
        }
    }
}
