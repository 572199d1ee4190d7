package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Inline;
import cortado.annotation.Needs;
import cortado.annotation.Uninterruptible;
import cortado.runtime.vm.Descriptions;

/**
 * Reads what the compiler wrote for reflection: items in one run of bytes, each named by its offset.
 *
 * <pre>
 * short record   | count | that many numbers |         those past the count are 0, and so is the empty record
 * long record    | count | padding | that many ints |
 * bytes          | count | that many bytes |
 * text           | each UTF-16 unit plus 1 | 0 |
 * </pre>
 *
 * All but the ints and the bytes are unsigned LEB128. A <em>target</em> is an index into a table of addresses, or 0
 * for none.
 *
 * <p>A module's offsets and targets are negative. As they are read, they get the module's <em>tag</em> in their next
 * 8 bits. So are those of a loaded class, whose items are its {@link Descriptions}.
 */
public final class Metadata {
    private static final int SHORT_RECORD = 12;

    static final int FIRST_TAG = Integer.MIN_VALUE;
    static final int TAG_STEP = 1 << 23;

    // The record of a class.
    public static final int FLAGS = 0;

    /** The target of an invoker that initialises it. */
    public static final int INITIALIZER = 1;

    /** Records of declarations. Constructors are among the methods. */
    public static final int FIELDS = 2;

    public static final int METHODS = 3;

    /** The declaration of the class itself. */
    public static final int OWN = 4;

    /** Each constant of its annotations, and then its index in the class file. A number is a record of two halves. */
    public static final int CONSTANTS = 5;

    public static final int COMPONENTS = 6;

    /** Records of texts: a name and a descriptor, and three lists of classes. */
    public static final int ENCLOSING_METHOD = 7;

    public static final int MEMBER_CLASSES = 8;
    public static final int PERMITTED = 9;
    public static final int NEST = 10;

    /** Records of the members that loaded code can use. */
    public static final int EXPORTS = 11;

    // Its flags.
    public static final int ALL_FIELDS = 1;
    public static final int ALL_METHODS = 2;
    public static final int ALL_CONSTRUCTORS = 4;
    public static final int ALLOCATABLE = 8;
    static final int UNINITIALIZABLE = 16;
    public static final int HAS_INITIALIZER = 32;
    public static final int EXPORTED = 64;

    /** Loaded classes may extend or implement it, unless it is sealed. */
    public static final int EXTENSIBLE = 128;

    public static final int SEALED = 256;

    // The record of a declaration.
    public static final int NAME = 0;
    public static final int DESCRIPTOR = 1;
    public static final int MODIFIERS = 2;

    /** An instance field's offset, or the target of a static field or of an invoker; 0 if it cannot be used. */
    public static final int TARGET = 3;

    public static final int EXCEPTIONS = 4;
    public static final int SIGNATURE = 5;

    /** The target of an invoker that ignores overriding. */
    public static final int EXACT_TARGET = 6;

    /** Bytes, as in the class file. */
    public static final int ANNOTATIONS = 7;

    public static final int PARAMETER_ANNOTATIONS = 8;
    public static final int DEFAULT_VALUE = 9;
    public static final int TYPE_ANNOTATIONS = 10;

    /** A record of each parameter's name and modifiers. */
    public static final int PARAMETERS = 11;

    private Metadata() {}

    /** A position in the record of a class. */
    @Needs("reflection")
    public static int of(Class<?> type, int position) {
        return Build.LOADS_CLASSES && type.loaded != null ? item(Descriptions.of(type.loaded), position)
                : ofCompiled(type, position);
    }

    /** The same, where a loaded class has nothing. */
    public static int ofCompiled(Class<?> type, int position) {
        return Parts.modules() ? Supplements.best(type, position) : item(type.description, position);
    }

    /** A module's code must call the base's copy of this, since a description is right only once it is loaded. */
    @Needs("reflection")
    @Uninterruptible
    static int descriptionOf(Class<?> type) {
        return type.description;
    }

    public static boolean has(Class<?> type, int flag) {
        return (of(type, FLAGS) & flag) != 0;
    }

    /** The length of a record, or of bytes. */
    public static int count(int item) {
        return isLoaded(item) ? ((int[]) Descriptions.get(item)).length : open(Address.onStack(8), item);
    }

    public static int item(int record, int position) {
        return Parts.modules() ? tag(number(record, position), record & -TAG_STEP) : number(record, position);
    }

    /** Gives an offset or a target of a module its tag. */
    static int tag(int item, int tag) {
        return item < 0 && tag < 0 ? item | tag : item;
    }

    /** Keeps the module of a class loaded up to here. Its offsets and targets do not. */
    public static void keep(Class<?> type) {
        if (Parts.modules() || Build.LOADS_CLASSES) {
            Memory.keepAlive(type);
        }
    }

    /** An item that may be any int. */
    public static int number(int record, int position) {
        if (isLoaded(record)) {
            return position < count(record) ? ((int[]) Descriptions.get(record))[position] : 0;
        }
        Address cursor = Address.onStack(8);
        int count = open(cursor, record);
        if (position >= count) {
            return 0;
        }
        if (count > SHORT_RECORD) {
            return cursor.loadWord(0).plus(3).and(-4).loadInt(4 * position);
        }
        for (; position > 0; position--) {
            FrameTable.read(cursor);
        }
        return FrameTable.read(cursor);
    }

    /** The text at a position of a record; null if it has none. */
    public static String text(int record, int position) {
        int start = item(record, position);
        if (start == 0) {
            return null;
        }
        if (isLoaded(start)) {
            return (String) Descriptions.get(start);
        }
        StringBuilder text = new StringBuilder();
        Address cursor = Address.onStack(8);
        cursor.storeWord(0, addressOf(start));
        for (int unit; (unit = FrameTable.read(cursor)) != 0; ) {
            text.append((char) (unit - 1));
        }
        return text.toString();
    }

    /** Whether a record of the image has this text at a position. */
    public static boolean isText(int record, int position, String text) {
        Address cursor = Address.onStack(8);
        cursor.storeWord(0, addressOf(item(record, position)));
        for (int i = 0; i < text.length(); i++) {
            if (FrameTable.read(cursor) != text.charAt(i) + 1) {
                return false;
            }
        }
        return FrameTable.read(cursor) == 0;
    }

    /** A copy of the bytes at a position of a record; null if it has none. */
    public static byte[] bytes(int record, int position) {
        int item = item(record, position);
        if (item == 0) {
            return null;
        }
        if (isLoaded(item)) {
            return ((byte[]) Descriptions.get(item)).clone();
        }
        byte[] bytes = new byte[count(item)];
        Memory.copyIn(contents(item), bytes, 0, bytes.length);
        return bytes;
    }

    public static Address contents(int bytes) {
        Address cursor = Address.onStack(8);
        open(cursor, bytes);
        return cursor.loadWord(0);
    }

    public static Address target(int index) {
        if (Parts.modules() && index < 0) {
            Address state = Images.tagged(index & -TAG_STEP);
            Address targets = ModuleImage.table(Images.imageOf(state), ModuleImage.TARGETS);
            Address entry = targets.plus(8 * (index & TAG_STEP - 1) - 8);
            return Images.resolve(state, entry.loadInt(0), entry.plus(4)).plus(entry.loadInt(0) >>> Images.KIND_BITS);
        }
        return isLoaded(index) ? Descriptions.addressOf(index) : Image.targets.loadWord(index * WORD_BYTES);
    }

    /** Calls an invoker. The arguments must be of exactly its types. */
    public static Object invoke(int target, Object receiver, Object[] arguments) throws Throwable {
        return isLoaded(target) ? Descriptions.invoke(target, receiver, arguments)
                : target(target).invoke(receiver, arguments);
    }

    @Inline
    private static boolean isLoaded(int item) {
        return Parts.loadedReflection() && item < 0;
    }

    /** Reads the count of a record or of bytes, and leaves a cursor after it. */
    private static int open(Address cursor, int item) {
        cursor.storeWord(0, addressOf(item));
        return FrameTable.read(cursor);
    }

    private static Address addressOf(int item) {
        if (Parts.modules() && item < 0) {
            Address image = Images.imageOf(Images.tagged(item & -TAG_STEP));
            return ModuleImage.table(image, ModuleImage.METADATA).plus(item & TAG_STEP - 1);
        }
        return Image.metadata.plus(item);
    }
}
