package cortado.runtime.classfile;

/**
 * A well-formed class file, as plain data (JVMS 4). Its bytecode and its supertypes are for the verifier to check.
 *
 * <p>Class names are in internal form throughout: {@code java/util/Map$Entry}, or {@code [I} for an array.
 */
public final class ClassFile {
    public final byte[] bytes;
    public final int major;
    public final int flags;
    public final String name;
    /** Null for {@code java/lang/Object}. */
    public final String superName;
    public final String[] interfaces;
    public final Pool pool;
    public final Member[] fields;
    public final Member[] methods;
    /** Null if it is not recorded. */
    public final String sourceFile;
    /** Null if the class is its own host. */
    public final String nestHost;
    /** Empty unless the class is the host of others. */
    public final String[] nestMembers;
    /** Null unless the class is sealed. */
    public final String[] permitted;
    /** For each bootstrap method, the pool's index of its handle, and then those of its arguments. */
    public final int[][] bootstraps;

    private final int firstAttribute;

    ClassFile(Parser parsed) {
        bytes = parsed.bytes;
        major = parsed.major;
        flags = parsed.flags;
        name = parsed.name;
        superName = parsed.superName;
        interfaces = parsed.interfaces;
        pool = parsed.pool;
        fields = parsed.fields;
        methods = parsed.methods;
        sourceFile = parsed.sourceFile;
        nestHost = parsed.nestHost;
        nestMembers = parsed.nestMembers;
        permitted = parsed.permitted;
        bootstraps = parsed.bootstraps;
        firstAttribute = parsed.firstAttribute;
    }

    /**
     * Reads a class, and checks its format (JVMS 4.8). It keeps the array, which must not change afterwards.
     *
     * @throws ClassFormatError if it is malformed
     * @throws UnsupportedClassVersionError if it is too new or too old
     * @throws NoClassDefFoundError if it describes a module
     * @throws LinkageError if the heap has no room for it
     */
    public static ClassFile read(byte[] bytes) {
        try {
            return new Parser(bytes).parse();
        } catch (OutOfMemoryError exhausted) {
            throw new LinkageError("class file: too large to read in this heap");
        }
    }

    /** The offset of the contents of one of the class's attributes, or 0 if it has none or is too old to have one. */
    public int attribute(String name) {
        return Attributes.find(pool, name, firstAttribute, bytes.length);
    }

    /** The same for the attributes of a member or of a record's component, by the offset of their count. */
    public int attribute(int table, String name) {
        return Attributes.find(pool, name, table + 2, endOfAttributes(table));
    }

    public int endOfAttributes(int table) {
        int end = table + 2;
        for (int left = u2(table); left > 0; left--) {
            end += 6 + s4(end + 2);
        }
        return end;
    }

    /** The field or method that the class declares with this name and descriptor, or null. */
    public Member member(String name, String descriptor) {
        for (Member member : Descriptors.isMethod(descriptor) ? methods : fields) {
            if (member.name.equals(name) && member.descriptor.equals(descriptor)) {
                return member;
            }
        }
        return null;
    }

    public int u1(int offset) {
        return bytes[offset] & 0xff;
    }

    public int u2(int offset) {
        return Input.u2(bytes, offset);
    }

    public int s4(int offset) {
        return Input.s4(bytes, offset);
    }
}
