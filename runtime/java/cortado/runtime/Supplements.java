package cortado.runtime;

import static cortado.runtime.Metadata.DESCRIPTOR;
import static cortado.runtime.Metadata.NAME;
import static cortado.runtime.Metadata.TARGET;
import static cortado.runtime.Metadata.count;
import static cortado.runtime.Metadata.descriptionOf;
import static cortado.runtime.Metadata.item;
import static cortado.runtime.Metadata.text;

import cortado.annotation.Uninterruptible;
import java.lang.reflect.Modifier;
import java.util.Arrays;

/**
 * The descriptions that modules have of classes whose mirrors are in other images. Each image describes only what its
 * own reflection needs, and the program sees all of them together.
 *
 * <p>The objects of reflection hold bare offsets, so a module that has supplied one stays loaded for good.
 */
public final class Supplements {
    private Supplements() {}

    /** Whether a module that is loaded may add to the description of a class. */
    public static boolean exist(Class<?> type) {
        return next(type, Address.zero()) != 0;
    }

    /** The records of one of a class's lists of members, each from the description that has most about it. */
    public static int[] members(Class<?> type, int position, boolean publicOnly) {
        Unloading.forbid();
        try {
            int[] records = merge(new int[0], item(descriptionOf(type), position), publicOnly);
            for (int other = next(type, Address.zero()); other != 0; other = next(type, stateOf(other))) {
                records = merge(records, item(other, position), publicOnly);
            }
            for (int record : records) {
                supply(record, type);
            }
            return records;
        } finally {
            Unloading.allow();
        }
    }

    /** As {@link Metadata#of}. */
    static int best(Class<?> type, int position) {
        if (!exist(type)) {
            return item(descriptionOf(type), position);
        }
        Unloading.forbid();
        try {
            int best = item(descriptionOf(type), position);
            for (int other = next(type, Address.zero()); other != 0; other = next(type, stateOf(other))) {
                int found = item(other, position);
                if (position == Metadata.FLAGS) {
                    best = (best | found) & ~Metadata.UNINITIALIZABLE | best & found;
                } else if (best == 0 || position != Metadata.INITIALIZER && count(found) > count(best)) {
                    best = found;
                }
            }
            return supply(best, type);
        } finally {
            Unloading.allow();
        }
    }

    /** Makes the library read the members of each class again that a new module adds to. */
    static void announce(Address state) {
        Address entry = ModuleImage.table(Images.imageOf(state), ModuleImage.DESCRIPTIONS);
        for (int left = ModuleImage.count(Images.imageOf(state), ModuleImage.DESCRIPTIONS); left > 0; left--) {
            ((Class<?>) Images.resolve(state, entry.loadInt(0), entry.plus(4)).toObject()).forgetMembers();
            entry = entry.plus(8);
        }
    }

    private static int[] merge(int[] records, int list, boolean publicOnly) {
        int known = records.length;
        int length = known;
        records = Arrays.copyOf(records, known + count(list));
        for (int i = 0; i < count(list); i++) {
            int record = item(list, i);
            int place = 0;
            while (place < known && !isSameMember(records[place], record)) {
                place++;
            }
            if (place < known) {
                records[place] = worth(record) > worth(records[place]) ? record : records[place];
            } else if (!publicOnly || Modifier.isPublic(item(record, Metadata.MODIFIERS))) {
                records[length++] = record;
            }
        }
        return Arrays.copyOf(records, length);
    }

    private static boolean isSameMember(int one, int other) {
        return text(one, NAME).equals(text(other, NAME)) && text(one, DESCRIPTOR).equals(text(other, DESCRIPTOR));
    }

    /** A member that can be used is worth more than one that is only described at length. */
    private static int worth(int record) {
        return count(record) + (item(record, TARGET) == 0 ? 0 : 1 << 8);
    }

    private static int supply(int item, Class<?> type) {
        if (item < 0 && !stateOf(item).is(Images.around(Address.of(type)))) {
            Unloading.pin(stateOf(item));
        }
        return item;
    }

    private static Address stateOf(int item) {
        return Images.tagged(item & -Metadata.TAG_STEP);
    }

    /** The next supplement of a class after that of a module, or with zero the first; 0 if there is none. */
    @Uninterruptible
    private static int next(Class<?> type, Address after) {
        for (Address state = after.isZero() ? Images.first : Images.next(after); !state.isZero(); state = Images.next(state)) {
            Address entry = ModuleImage.table(Images.imageOf(state), ModuleImage.DESCRIPTIONS);
            for (int left = ModuleImage.count(Images.imageOf(state), ModuleImage.DESCRIPTIONS); left > 0; left--) {
                int description = entry.loadInt(0) >>> Images.KIND_BITS | state.loadInt(Images.TAG);
                if (Images.resolve(state, entry.loadInt(0), entry.plus(4)).is(Address.of(type)) && description != descriptionOf(type)) {
                    return description;
                }
                entry = entry.plus(8);
            }
        }
        return 0;
    }
}
