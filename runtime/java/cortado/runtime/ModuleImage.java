package cortado.runtime;

import cortado.annotation.AddressOf;
import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;

/**
 * Reads the part of a module that stays in ROM. {@code docs/modules.md} gives the format.
 *
 * <p>It starts with a header of ints. A <em>table</em> is two of those: where it is in the image, and its count.
 */
final class ModuleImage {
    static final int BYTES = 8;
    static final int CHECKSUM = 12;
    static final int STATE_BYTES = 36;
    static final int STATE_DISTANCE = 40;
    static final int RESOURCES = 44;
    static final int FRAMES = 48;

    /** Where its {@link #CONTENTS} go in the state. */
    static final int CONTENTS_PLACE = 52;

    // The tables.
    static final int NAME = 56;
    static final int DIRECTORY = 64;
    static final int SERVICES = 72;
    static final int NEEDS = 80;
    static final int ITEMS = 88;
    static final int RELOCATIONS = 96;
    static final int ROOTS = 104;
    static final int METHODS = 112;
    static final int TARGETS = 120;
    static final int PROXIES = 128;
    static final int DESCRIPTIONS = 136;
    static final int CONTENTS = 144;
    static final int METADATA = 152;

    // The kinds of key.
    static final char CLASS = 'C';
    static final char STRING = 'S';
    static final char RESOURCE = 'R';

    private static final int MAGIC = 0;
    private static final int VERSION = 4;
    private static final int HEAD_BYTES = 16;
    private static final int HEAD_CHECKSUM = 20;
    private static final int MACHINE = 24;
    private static final int BASE = 28;
    private static final int HEADER_BYTES = 160;

    private static final int OWN_MAGIC = 0x434d4f44;
    private static final int OWN_VERSION = 1;

    private ModuleImage() {}

    @Inline
    @Uninterruptible
    static Address table(Address image, int table) {
        return image.plus(image.loadInt(table));
    }

    @Inline
    @Uninterruptible
    static int count(Address image, int table) {
        return image.loadInt(table + 4);
    }

    /** The first entry, in a table that rises by the first int of each, at which that is at least {@code wanted}. */
    @Uninterruptible
    static int search(Address image, int table, int entryBytes, int wanted) {
        Address entries = table(image, table);
        int low = 0;
        for (int high = count(image, table); low < high; ) {
            int middle = (low + high) >>> 1;
            if (entries.loadInt(middle * entryBytes) < wanted) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }

    /** The index of the entry that starts with a key; -1 if there is none. */
    @Uninterruptible
    static int indexOf(Address image, int table, int entryBytes, long key) {
        int high = (int) (key >> 32);
        for (int index = search(image, table, entryBytes, high); index < count(image, table); index++) {
            Address entry = table(image, table).plus(index * entryBytes);
            if (entry.loadInt(0) != high) {
                break;
            } else if (entry.loadInt(4) == (int) key) {
                return index;
            }
        }
        return -1;
    }

    /** Whether the class or resource with this key is a reason to load it. */
    static boolean offers(Address image, long key) {
        return indexOf(image, DIRECTORY, 8, key) >= 0;
    }

    /** The number by which every image knows something: FNV-1a of its kind and its name. */
    static long key(char kind, String name) {
        long key = 0xcbf29ce484222325L;
        for (int i = -1; i < name.length(); i++) {
            key = (key ^ (i < 0 ? kind : name.charAt(i))) * 0x100000001b3L;
        }
        return key;
    }

    /** The UTF-16 units of a table, from {@code start} up to a zero or the end. */
    static String text(Address image, int table, int start) {
        Address units = table(image, table).plus(2 * start);
        int length = 0;
        while (start + length < count(image, table) && units.loadChar(2 * length) != 0) {
            length++;
        }
        char[] text = new char[length];
        for (int i = 0; i < length; i++) {
            text[i] = units.loadChar(2 * i);
        }
        return new String(text);
    }

    /** Why the name, the directory and the services of an image within so many bytes cannot be trusted; null if they can. */
    static String faultInHead(Address image, int room) {
        if (room < HEADER_BYTES || image.loadInt(MAGIC) != OWN_MAGIC) {
            return ModuleSource.DAMAGED;
        }
        if (image.loadInt(VERSION) != OWN_VERSION) {
            return "has another version of the format";
        }
        int head = image.loadInt(HEAD_BYTES);
        boolean fits = HEADER_BYTES <= head && head <= image.loadInt(BYTES) && image.loadInt(BYTES) <= room;
        return fits && checksum(image, MACHINE, head) == image.loadInt(HEAD_CHECKSUM) ? null : ModuleSource.DAMAGED;
    }

    /** Why an image with a sound head is not for this program; null if it is. */
    static String misfit(Address image) {
        if (image.loadInt(MACHINE) != base().loadVolatileInt(8)) {
            return "is for another CPU";
        }
        boolean fits = image.loadInt(BASE) == base().loadVolatileInt(0) && image.loadInt(BASE + 4) == base().loadVolatileInt(4);
        return fits ? null : "was built for another base";
    }

    static boolean isIntact(Address image) {
        return checksum(image, HEAD_BYTES, image.loadInt(BYTES)) == image.loadInt(CHECKSUM);
    }

    /** Each step is one-to-one, so a change within one int, or of the end alone, always shows. */
    static int checksum(Address bytes, int start, int end) {
        int sum = end;
        for (int offset = start; offset <= end - 4; offset += 4) {
            sum = Integer.rotateLeft((sum ^ bytes.loadInt(offset)) * 0x9e3779b1, 13);
        }
        return sum;
    }

    /** This program's identity, and its CPU. They are filled in once it is linked. */
    @AddressOf("cortado_base")
    private static native Address base();
}
