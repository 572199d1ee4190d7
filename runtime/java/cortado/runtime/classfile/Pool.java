package cortado.runtime.classfile;

/**
 * The constant pool (JVMS 4.4). Entries stay in the file's bytes, and text is decoded when it is asked for.
 * Asking an entry for what its kind does not have is a {@link ClassFormatError}.
 */
public final class Pool {
    public static final int UTF8 = 1;
    public static final int INTEGER = 3;
    public static final int FLOAT = 4;
    public static final int LONG = 5;
    public static final int DOUBLE = 6;
    public static final int CLASS = 7;
    public static final int STRING = 8;
    public static final int FIELD = 9;
    public static final int METHOD = 10;
    public static final int INTERFACE_METHOD = 11;
    public static final int NAME_AND_TYPE = 12;
    public static final int METHOD_HANDLE = 15;
    public static final int METHOD_TYPE = 16;
    public static final int DYNAMIC = 17;
    public static final int INVOKE_DYNAMIC = 18;

    // Sets of tags, with a bit for each.
    public static final int METHODS = 1 << METHOD | 1 << INTERFACE_METHOD;
    public static final int LOADABLE = 1 << INTEGER | 1 << FLOAT | 1 << LONG | 1 << DOUBLE | 1 << CLASS | 1 << STRING
            | 1 << METHOD_HANDLE | 1 << METHOD_TYPE | 1 << DYNAMIC;
    private static final int MEMBERS = 1 << FIELD | METHODS;
    private static final int COMPUTED = 1 << DYNAMIC | 1 << INVOKE_DYNAMIC;

    // The kinds of method handle (JVMS 5.4.3.5).
    public static final int REF_GET_FIELD = 1;
    public static final int REF_GET_STATIC = 2;
    public static final int REF_PUT_FIELD = 3;
    public static final int REF_PUT_STATIC = 4;
    public static final int REF_INVOKE_VIRTUAL = 5;
    public static final int REF_INVOKE_STATIC = 6;
    public static final int REF_INVOKE_SPECIAL = 7;
    public static final int REF_NEW_INVOKE_SPECIAL = 8;
    public static final int REF_INVOKE_INTERFACE = 9;

    /** For each tag, how many bytes follow it, besides text. It is 0 for what is not a tag. */
    private static final byte[] SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

    final byte[] bytes;
    final int major;
    /** Where each entry's contents start, after its tag. It is 0 for an unusable entry. */
    private final int[] offsets;
    private final String[] texts;

    Pool(Input in, byte[] bytes, int major) {
        this.bytes = bytes;
        this.major = major;
        offsets = new int[in.count(3)];
        texts = new String[offsets.length];
        int index = 1;
        while (index < offsets.length) {
            int tag = in.u1();
            Input.require(tag < SIZES.length && SIZES[tag] != 0, "bad tag in the constant pool");
            offsets[index] = in.position;
            in.skip(tag == UTF8 ? in.u2() : SIZES[tag]);
            index += tag == LONG || tag == DOUBLE ? 2 : 1;
        }
        Input.require(index == offsets.length, "bad size of the constant pool");
    }

    /** One more than the last index. */
    public int size() {
        return offsets.length;
    }

    /** It is 0 for an index that is out of range, or is the second half of a long or a double. */
    public int tag(int index) {
        return index < offsets.length && offsets[index] != 0 ? bytes[offsets[index] - 1] : 0;
    }

    /** Whether the entry's tag is in a set such as {@link #LOADABLE}. */
    public boolean is(int index, int tags) {
        return (1 << tag(index) & tags) != 0;
    }

    public String utf8(int index) {
        int offset = offset(index, 1 << UTF8);
        String text = texts[index];
        if (text == null) {
            texts[index] = text = decode(offset);
        }
        return text;
    }

    public String className(int index) {
        return utf8(first(index, 1 << CLASS));
    }

    /** The text of a string constant. It is not interned. */
    public String string(int index) {
        return utf8(first(index, 1 << STRING));
    }

    /** The bits of an int or a float. */
    public int intBits(int index) {
        return Input.s4(bytes, offset(index, 1 << INTEGER | 1 << FLOAT));
    }

    /** The bits of a long or a double. */
    public long longBits(int index) {
        int offset = offset(index, 1 << LONG | 1 << DOUBLE);
        return (long) Input.s4(bytes, offset) << 32 | Input.s4(bytes, offset + 4) & 0xffffffffL;
    }

    /** The index of the class that a field or method is named through. */
    public int memberClass(int index) {
        return first(index, MEMBERS);
    }

    /** The name of a field, method, dynamic constant or call site. */
    public String memberName(int index) {
        return utf8(first(second(index, MEMBERS | COMPUTED), 1 << NAME_AND_TYPE));
    }

    /** The descriptor of a field, method, dynamic constant or call site. */
    public String memberType(int index) {
        return utf8(second(second(index, MEMBERS | COMPUTED), 1 << NAME_AND_TYPE));
    }

    public String[] nameAndType(int index) {
        return new String[] {utf8(first(index, 1 << NAME_AND_TYPE)), utf8(second(index, 1 << NAME_AND_TYPE))};
    }

    /** Which of {@link ClassFile#bootstraps} computes a dynamic constant or call site. */
    public int bootstrap(int index) {
        return first(index, COMPUTED);
    }

    public int handleKind(int index) {
        return bytes[offset(index, 1 << METHOD_HANDLE)];
    }

    /** The index of a method handle's field or method. */
    public int handleMember(int index) {
        return Input.u2(bytes, offset(index, 1 << METHOD_HANDLE) + 1);
    }

    /** The descriptor of a method type. */
    public String methodType(int index) {
        return utf8(first(index, 1 << METHOD_TYPE));
    }

    /** Frees the text that has been decoded so far. */
    public void trim() {
        for (int index = 0; index < texts.length; index++) {
            texts[index] = null;
        }
    }

    int first(int index, int tags) {
        return Input.u2(bytes, offset(index, tags));
    }

    int second(int index, int tags) {
        return Input.u2(bytes, offset(index, tags) + 2);
    }

    int offset(int index, int tags) {
        if (!is(index, tags)) {
            throw new ClassFormatError("wrong kind of constant at #" + index);
        }
        return offsets[index];
    }

    /** Modified UTF-8 encodes each UTF-16 unit on its own, and never has a zero byte (JVMS 4.4.7). */
    String decode(int offset) {
        char[] units = new char[Input.u2(bytes, offset)];
        int count = 0;
        for (int at = offset + 2, end = at + units.length; at < end; ) {
            int unit = bytes[at++];
            if (unit <= 0) {
                boolean hasThreeBytes = (unit & 0xf0) == 0xe0;
                boolean isSound = hasThreeBytes || (unit & 0xe0) == 0xc0;
                unit &= 0x1f;
                for (int more = hasThreeBytes ? 2 : 1; more > 0; more--) {
                    Input.require(isSound && at < end && (bytes[at] & 0xc0) == 0x80, "bad UTF-8");
                    unit = unit << 6 | bytes[at++] & 0x3f;
                }
                boolean isShortest = hasThreeBytes ? unit >= 0x800 : unit >= 0x80 || unit == 0;
                Input.require(isShortest || major < Versions.JAVA_1_4, "bad UTF-8");
            }
            units[count++] = (char) unit;
        }
        return new String(units, 0, count);
    }
}
