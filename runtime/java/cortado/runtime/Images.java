package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * The images that have joined the program since it started. Each is known by its <em>state</em>, which is all its RAM.
 *
 * <pre>
 * | next state | image | flags | tag | itself | the address of each item | objects and static fields |
 * </pre>
 *
 * An <em>item</em> is something that several images may have: a class, a string, a static field. All use that of the
 * first to be loaded. The list grows at its head, and shrinks only while the world is stopped.
 */
@Uninterruptible
final class Images {
    static final int NEXT = 0;
    static final int IMAGE = WORD_BYTES;
    static final int FLAGS = 2 * WORD_BYTES;

    /** What tells its {@link Metadata} from that of the others. */
    static final int TAG = 3 * WORD_BYTES;

    /** Its own address, for its code to keep in a register. */
    static final int SELF = 4 * WORD_BYTES;

    static final int ITEM_BYTES = 16;

    // The kinds of reference from an image, each with an int.
    static final int IN_BASE = 0;
    static final int IN_IMAGE = 1;
    static final int IN_STATE = 2;
    static final int ITEM = 3;
    static final int KIND_BITS = 3;
    static final int KIND_MASK = (1 << KIND_BITS) - 1;

    private static final int ADDRESSES = 5 * WORD_BYTES;

    static Address first;

    private Images() {}

    /** The object that a loaded image has under a key; null if none has. */
    static Object find(long key) {
        for (Address state = first; !state.isZero(); state = next(state)) {
            int index = ModuleImage.indexOf(imageOf(state), ModuleImage.ITEMS, ITEM_BYTES, key);
            if (index >= 0) {
                return item(state, index).loadWord(0).toObject();
            }
        }
        return null;
    }

    @Inline
    static Address next(Address state) {
        return state.loadWord(NEXT);
    }

    @Inline
    static Address imageOf(Address state) {
        return state.loadWord(IMAGE);
    }

    /** The word that holds the address of an item. */
    @Inline
    static Address item(Address state, int index) {
        return state.plus(ADDRESSES + index * WORD_BYTES);
    }

    /** What the reference of a kind, whose int is at {@code field}, leads to. */
    static Address resolve(Address state, int kind, Address field) {
        int value = field.loadInt(0);
        return switch (kind & KIND_MASK) {
            case IN_BASE -> Address.of(value & 0xffffffffL);
            case IN_IMAGE -> field.plus(value);
            case IN_STATE -> state.plus(value);
            default -> item(state, value).loadWord(0);
        };
    }

    /** The image whose ROM or RAM has an address; zero if it is the base's or the heap's. */
    static Address around(Address address) {
        Address state = first;
        for (; !state.isZero(); state = next(state)) {
            Address image = imageOf(state);
            // A return address may be just past the last instruction.
            if (!Address.of(image.loadInt(ModuleImage.BYTES)).isBelow(address.minus(image))
                    || address.minus(state).isBelow(Address.of(image.loadInt(ModuleImage.STATE_BYTES)))) {
                break;
            }
        }
        return state;
    }

    /** Zero if no image has the tag. */
    static Address tagged(int tag) {
        Address state = first;
        while (!state.isZero() && state.loadInt(TAG) != tag) {
            state = next(state);
        }
        return state;
    }

    static void add(Address state) {
        state.storeWord(NEXT, first);
        Fences.release();
        first = state;
    }

    /** Visits the references in every image's RAM. No barrier watches them. */
    static void visitRoots(Tracer tracer) {
        for (Address state = first; !state.isZero() && !Unloading.isSifting; state = next(state)) {
            visitRoots(tracer, state);
        }
    }

    static void visitRoots(Tracer tracer, Address state) {
        Address run = ModuleImage.table(imageOf(state), ModuleImage.ROOTS);
        for (int left = ModuleImage.count(imageOf(state), ModuleImage.ROOTS); left > 0; left--, run = run.plus(8)) {
            tracer.visitWords(state.plus(run.loadInt(0)), state.plus(run.loadInt(4)), WORD_BYTES);
        }
    }
}
