package cortado.runtime.classfile;

import static cortado.runtime.classfile.Input.require;

/** Reads a class file in one pass, and makes the checks that need no other class (JVMS 4.1, 4.5 to 4.8). */
final class Parser {
    private static final int MAGIC = 0xcafebabe;
    private static final int MOST_PARAMETER_SLOTS = 255;
    private static final String[] NO_CLASSES = {};
    private static final int[][] NO_BOOTSTRAPS = {};

    // What becomes the fields of the ClassFile.
    final byte[] bytes;
    int major;
    int flags;
    String name;
    String superName;
    String[] interfaces;
    Pool pool;
    Member[] fields;
    Member[] methods;
    String sourceFile;
    String nestHost;
    String[] nestMembers = NO_CLASSES;
    String[] permitted;
    int[][] bootstraps = NO_BOOTSTRAPS;
    int firstAttribute;

    private final Input in;
    private Constants constants;
    /** Two entries of the pool may have the same text, so duplicates are found by these numbers. */
    private final Names texts = new Names();

    // The part in hand, which an error names.
    private int constant;
    private String memberName;
    private String attributeName;

    // What the attributes of the member in hand have given.
    private int constantValue;
    private Code code;

    Parser(byte[] bytes) {
        this.bytes = bytes;
        in = new Input(bytes, 0, bytes.length);
    }

    ClassFile parse() {
        try {
            readHeader();
            readSupertypes();
            fields = readMembers(false);
            methods = readMembers(true);
            firstAttribute = in.position + 2;
            readAttributes(Attributes.OF_CLASS);
            in.requireEnd();
            require(bootstraps.length >= constants.bootstrapsNeeded, "missing bootstrap method");
            require(nestHost == null || nestMembers.length == 0, "both host and member of a nest");
            pool.trim();
            return new ClassFile(this);
        } catch (UnsupportedClassVersionError error) {
            throw error;
        } catch (ClassFormatError error) {
            throw new ClassFormatError(explain(error.getMessage()));
        }
    }

    private String explain(String problem) {
        StringBuilder message = new StringBuilder(name == null ? "class file" : name);
        if (memberName != null) {
            message.append('.').append(memberName);
        }
        if (attributeName != null) {
            message.append(", attribute ").append(attributeName);
        }
        if (constant != 0) {
            message.append(", constant #").append(constant);
        }
        return message.append(": ").append(problem).toString();
    }

    private void readHeader() {
        require(in.s4() == MAGIC, "bad magic number");
        int minor = in.u2();
        major = in.u2();
        if (!Versions.isSupported(major, minor)) {
            throw new UnsupportedClassVersionError("class file version " + major + "." + minor);
        }
        pool = new Pool(in, bytes, major);
        flags = in.u2();
        name = readClass();
        if (major >= Versions.JAVA_9 && (flags & Flags.MODULE) != 0) {
            throw new NoClassDefFoundError(explain("a module is not a class"));
        }
        require(Flags.suitClass(flags, major), "bad flags");
        constants = new Constants(pool);
        for (constant = 1; constant < pool.size(); constant++) {
            constants.check(constant);
        }
        constant = 0;
    }

    private void readSupertypes() {
        require(!Descriptors.isArray(name), "bad name");
        int index = in.u2();
        if (index == 0) {
            require(name.equals(Descriptors.OBJECT), "bad superclass");
        } else {
            superName = pool.className(index);
            require(isInterface() ? superName.equals(Descriptors.OBJECT) : !Descriptors.isArray(superName),
                    "bad superclass");
        }
        interfaces = readClasses();
        Names seen = new Names();
        for (int i = 0; i < interfaces.length; i++) {
            require(!Descriptors.isArray(interfaces[i]) && seen.number(interfaces[i]) == i, "bad interface");
        }
    }

    private boolean isInterface() {
        return (flags & Flags.INTERFACE) != 0;
    }

    private Member[] readMembers(boolean areMethods) {
        Member[] members = new Member[in.count(8)];
        Names seen = new Names();
        for (int i = 0; i < members.length; i++) {
            int access = in.u2();
            int nameIndex = in.u2();
            int typeIndex = in.u2();
            memberName = pool.utf8(nameIndex);
            constants.checkMember(nameIndex, typeIndex, areMethods);
            String descriptor = pool.utf8(typeIndex);
            require(seen.add(texts.number(memberName), texts.number(descriptor), 0, 0), "declared twice");
            int attributes = in.position;
            constantValue = 0;
            code = null;
            if (areMethods) {
                access = readMethod(access, descriptor);
            } else {
                readField(access, descriptor);
            }
            members[i] = new Member(access, memberName, descriptor, constantValue, code, attributes);
            memberName = null;
        }
        return members;
    }

    private void readField(int access, String descriptor) {
        require(Flags.suitField(access, isInterface(), major), "bad flags");
        readAttributes((access & Flags.STATIC) != 0 ? Attributes.OF_STATIC_FIELD : Attributes.OF_FIELD);
        if (constantValue != 0) {
            int tag = switch (descriptor.charAt(0)) {
                case 'J' -> Pool.LONG;
                case 'F' -> Pool.FLOAT;
                case 'D' -> Pool.DOUBLE;
                case 'L', '[' -> descriptor.equals("Ljava/lang/String;") ? Pool.STRING : -1;
                default -> Pool.INTEGER;
            };
            require(pool.tag(constantValue) == tag, "constant value of another type");
        }
    }

    /** Gives the flags that count. */
    private int readMethod(int access, String descriptor) {
        if (memberName.equals(Descriptors.INITIALIZER) && ((access & Flags.STATIC) != 0 || major < Versions.JAVA_7)) {
            access = Flags.STATIC;
        }
        require(Flags.suitMethod(access, memberName, isInterface(), major), "bad flags");
        readAttributes(Attributes.OF_METHOD);
        require((code == null) == ((access & (Flags.ABSTRACT | Flags.NATIVE)) != 0), "missing or needless code");
        int slots = Descriptors.parameterSlots(descriptor) + ((access & Flags.STATIC) != 0 ? 0 : 1);
        require(slots <= MOST_PARAMETER_SLOTS && (code == null || slots <= code.maxLocals), "too many parameters");
        return access;
    }

    private void readAttributes(int place) {
        String outerName = attributeName;
        int outerEnd = in.end;
        int seen = 0;
        for (int count = in.u2(); count > 0; count--) {
            attributeName = pool.utf8(in.u2());
            int contents = in.skip(in.s4());
            int kind = Attributes.kind(attributeName);
            int places = Attributes.places(kind, major);
            if ((places & place) != 0) {
                require((seen & 1 << kind) == 0 || (places & Attributes.REPEATS) != 0, "declared twice");
                seen |= 1 << kind;
                in.end = in.position;
                in.position = contents;
                readAttribute(kind);
                in.requireEnd();
                in.end = outerEnd;
            }
            attributeName = outerName;
        }
    }

    private void readAttribute(int kind) {
        switch (kind) {
            case Attributes.SYNTHETIC, Attributes.DEPRECATED -> {}
            case Attributes.SIGNATURE -> readIndex(1 << Pool.UTF8);
            case Attributes.SOURCE_FILE -> sourceFile = pool.utf8(in.u2());
            case Attributes.NEST_HOST -> nestHost = readClass();
            case Attributes.NEST_MEMBERS -> nestMembers = readClasses();
            case Attributes.PERMITTED_SUBCLASSES -> {
                permitted = readClasses();
                require(permitted.length > 0 && (flags & Flags.FINAL) == 0, "no subclass is possible");
            }
            case Attributes.INNER_CLASSES -> readInnerClasses();
            case Attributes.ENCLOSING_METHOD -> {
                readClass();
                readOptionalIndex(1 << Pool.NAME_AND_TYPE);
            }
            case Attributes.BOOTSTRAP_METHODS -> readBootstraps();
            case Attributes.RECORD -> {
                for (int count = in.u2(); count > 0; count--) {
                    constants.checkMember(in.u2(), in.u2(), false);
                    readAttributes(Attributes.OF_FIELD);
                }
            }
            case Attributes.CONSTANT_VALUE -> constantValue = readIndex(Pool.LOADABLE);
            case Attributes.CODE -> readCode();
            case Attributes.EXCEPTIONS -> readClasses();
            case Attributes.METHOD_PARAMETERS -> in.skip(4 * in.u1());
            case Attributes.LINE_NUMBER_TABLE -> {
                for (int count = in.u2(); count > 0; count--) {
                    require(in.s4() >>> 16 < code.length, "outside the code");
                }
            }
            case Attributes.LOCAL_VARIABLE_TABLE, Attributes.LOCAL_VARIABLE_TYPE_TABLE ->
                    in.skip(Code.VARIABLE_BYTES * in.u2());
            default -> in.position = in.end;
        }
    }

    private void readInnerClasses() {
        Names seen = new Names();
        for (int count = in.u2(); count > 0; count--) {
            int inner = texts.number(readClass());
            int outerIndex = in.u2();
            int outer = -1;
            if (outerIndex != 0) {
                outer = texts.number(pool.className(outerIndex));
                require(outer != inner && !Descriptors.isArray(texts.text(outer)), "bad outer class");
            }
            int nameIndex = in.u2();
            int simpleName = nameIndex == 0 ? -1 : texts.number(pool.utf8(nameIndex));
            int access = in.u2();
            require(Flags.suitClass(access, major), "bad flags");
            require(seen.add(inner, outer, simpleName, access) || major < Versions.JAVA_5, "declared twice");
        }
    }

    private void readBootstraps() {
        bootstraps = new int[in.count(4)][];
        for (int i = 0; i < bootstraps.length; i++) {
            int handle = readIndex(1 << Pool.METHOD_HANDLE);
            int[] indices = new int[1 + in.count(2)];
            indices[0] = handle;
            for (int argument = 1; argument < indices.length; argument++) {
                indices[argument] = readIndex(Pool.LOADABLE);
            }
            bootstraps[i] = indices;
        }
    }

    private void readCode() {
        code = new Code(in, pool);
        char[] handlers = code.handlers;
        for (int row = 0; row < handlers.length; row += 4) {
            int end = handlers[row + 1];
            require(handlers[row] < end && end <= code.length && handlers[row + 2] < code.length, "bad handler");
            if (handlers[row + 3] != 0) {
                pool.className(handlers[row + 3]);
            }
        }
        readAttributes(Attributes.OF_CODE);
        in.requireEnd();
        Names variables = new Names();
        boolean hasVariables = checkVariables(false, variables, null);
        checkVariables(true, new Names(), hasVariables ? variables : null);
    }

    /**
     * Checks the rows of all of the code's tables of one kind, and tells whether there are any. It adds each row to
     * {@code seen}. Each must be among the {@code declared}, unless that is null.
     */
    private boolean checkVariables(boolean areGeneric, Names seen, Names declared) {
        String tables = areGeneric ? Attributes.GENERIC_VARIABLES : Attributes.VARIABLES;
        boolean mayRepeat = areGeneric ? declared == null : major < Versions.JAVA_5;
        boolean hasRows = false;
        for (int table = 0; (table = code.attribute(tables, table)) != 0; ) {
            Input rows = new Input(bytes, table, in.end);
            for (int count = rows.u2(); count > 0; count--) {
                int start = rows.u2();
                int end = start + rows.u2();
                int variable = texts.number(constants.text(rows.u2(), Constants.FIELD_NAME));
                int type = rows.u2();
                int slot = rows.u2();
                pool.offset(type, 1 << Pool.UTF8);
                int slots = areGeneric ? 1 : Descriptors.slots(constants.text(type, Constants.FIELD_TYPE).charAt(0));
                require(start < code.length && end <= code.length && slot + slots <= code.maxLocals, "bad variable");
                require(seen.add(start, end, variable, slot) || mayRepeat, "bad variable");
                require(declared == null || !declared.add(start, end, variable, slot), "bad variable");
                hasRows = true;
            }
        }
        return hasRows;
    }

    private int readIndex(int tags) {
        int index = in.u2();
        pool.offset(index, tags);
        return index;
    }

    private void readOptionalIndex(int tags) {
        int index = in.u2();
        if (index != 0) {
            pool.offset(index, tags);
        }
    }

    private String readClass() {
        return pool.className(in.u2());
    }

    private String[] readClasses() {
        String[] names = new String[in.count(2)];
        for (int i = 0; i < names.length; i++) {
            names[i] = readClass();
        }
        return names;
    }
}
