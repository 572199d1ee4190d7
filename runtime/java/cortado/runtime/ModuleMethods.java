package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Finds the method for a virtual call that crosses from one image to another, in the modules' tables.
 *
 * <pre>
 * an entry   | the key of a name and descriptor, and the kind of the code's reference | class | code |
 * </pre>
 *
 * The class is an address in the base, or twice the index of an item plus 1. A module has entries for the
 * {@link TypeChecks#FOREIGN} classes that it makes, and anyone may use those. For its own calls on the base's classes it
 * has private ones, which their subclasses inherit.
 *
 * <p>Where speed counts, a class also has <em>shortcuts</em>: a mask, and then a hash table of keys and addresses with
 * linear probing. Each of those takes a word, and one entry at least is empty.
 */
@Uninterruptible
final class ModuleMethods {
    private static final int ENTRY_BYTES = 12;
    private static final int CLASS = 4;
    private static final int CODE = 8;

    private static final int SHORTCUT_BYTES = 2 * WORD_BYTES;

    /** Set in the key of a private entry. */
    private static final int INHERITED = 1 << Images.KIND_BITS;

    private ModuleMethods() {}

    /** As {@link Dispatch#find}, but zero if no module has the method. */
    @Inline
    static Address find(Address image, Class<?> type, int key) {
        Address table = type.shortcuts;
        if (!table.isZero()) {
            for (int place = key; ; place += SHORTCUT_BYTES) {
                Address entry = table.plus(place & table.loadInt(0)).plus(SHORTCUT_BYTES);
                if (entry.loadInt(0) == key) {
                    return entry.loadWord(WORD_BYTES);
                } else if (entry.loadWord(WORD_BYTES).isZero()) {
                    break;
                }
            }
        }
        return findInTables(image, type, key);
    }

    private static Address findInTables(Address image, Class<?> type, int key) {
        Address code = Address.zero();
        if (type.number == TypeChecks.FOREIGN) {
            for (Address state = Images.first; code.isZero() && !state.isZero(); state = Images.next(state)) {
                code = search(Images.imageOf(state), state, type, key);
            }
        } else {
            for (; code.isZero() && type != null; type = type.getSuperclass()) {
                code = search(image, Address.zero(), type, key | INHERITED);
            }
        }
        return code;
    }

    /** Whether a module makes instances of a class, and so may have methods that they need. */
    static boolean serves(Address state, Class<?> type) {
        Address entry = ModuleImage.table(Images.imageOf(state), ModuleImage.METHODS);
        for (int left = ModuleImage.count(Images.imageOf(state), ModuleImage.METHODS); left > 0; left--) {
            if ((entry.loadInt(0) & INHERITED) == 0 && isFor(entry, state, type)) {
                return true;
            }
            entry = entry.plus(ENTRY_BYTES);
        }
        return false;
    }

    private static Address search(Address image, Address state, Class<?> type, int key) {
        int index = ModuleImage.search(image, ModuleImage.METHODS, ENTRY_BYTES, key);
        Address entry = ModuleImage.table(image, ModuleImage.METHODS).plus(index * ENTRY_BYTES);
        for (; index < ModuleImage.count(image, ModuleImage.METHODS); index++, entry = entry.plus(ENTRY_BYTES)) {
            if ((entry.loadInt(0) & ~Images.KIND_MASK) != key) {
                break;
            } else if (isFor(entry, state, type)) {
                return Images.resolve(state, entry.loadInt(0), entry.plus(CODE));
            }
        }
        return Address.zero();
    }

    @Inline
    private static boolean isFor(Address entry, Address state, Class<?> type) {
        int own = entry.loadInt(CLASS);
        return Address.of(type).is((own & 1) == 0 ? Address.of(own & 0xffffffffL) : Images.item(state, own >> 1).loadWord(0));
    }
}
