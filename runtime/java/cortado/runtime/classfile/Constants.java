package cortado.runtime.classfile;

import static cortado.runtime.classfile.Input.require;

/** Checks the entries of a constant pool, and the forms of the names and descriptors in it (JVMS 4.2 to 4.4). */
final class Constants {
    static final int FIELD_NAME = 1;
    static final int FIELD_TYPE = 2;
    private static final int METHOD_NAME = 4;
    private static final int METHOD_TYPE = 8;
    private static final int CLASS_NAME = 16;

    /** How many bootstrap methods the class must have for each entry to name one. */
    int bootstrapsNeeded;

    private final Pool pool;
    /** The forms that each text is known to have, so that a long one with many uses is scanned once. */
    private final byte[] forms;

    Constants(Pool pool) {
        this.pool = pool;
        forms = new byte[pool.size()];
    }

    void check(int index) {
        int tag = pool.tag(index);
        int since = tag == Pool.DYNAMIC ? Versions.JAVA_11 : tag >= Pool.METHOD_HANDLE ? Versions.JAVA_7 : 0;
        require(pool.major >= since && tag <= Pool.INVOKE_DYNAMIC, "bad tag for this version");
        int own = 1 << tag;
        switch (tag) {
            case Pool.UTF8 -> pool.decode(pool.offset(index, own));
            case Pool.CLASS -> text(pool.first(index, own), CLASS_NAME);
            case Pool.STRING -> pool.offset(pool.first(index, own), 1 << Pool.UTF8);
            case Pool.METHOD_TYPE -> text(pool.first(index, own), METHOD_TYPE);
            case Pool.METHOD_HANDLE -> checkHandle(pool.handleKind(index), pool.handleMember(index));
            case Pool.NAME_AND_TYPE -> {
                int type = pool.second(index, own);
                checkMember(pool.first(index, own), type, namesMethod(pool.utf8(type)));
            }
            case Pool.FIELD, Pool.METHOD, Pool.INTERFACE_METHOD -> {
                pool.className(pool.memberClass(index));
                require(namesMethod(pool.memberType(index)) == (tag != Pool.FIELD), "bad descriptor");
                require(tag != Pool.METHOD || !pool.memberName(index).equals(Descriptors.INITIALIZER), "bad name");
            }
            case Pool.DYNAMIC, Pool.INVOKE_DYNAMIC -> {
                require(namesMethod(pool.memberType(index)) == (tag != Pool.DYNAMIC), "bad descriptor");
                bootstrapsNeeded = Math.max(bootstrapsNeeded, pool.bootstrap(index) + 1);
            }
            default -> {}
        }
    }

    /** Checks the name and the descriptor at these indices. */
    void checkMember(int name, int type, boolean isMethod) {
        String descriptor = text(type, isMethod ? METHOD_TYPE : FIELD_TYPE);
        boolean isInitializer = pool.utf8(name).equals(Descriptors.INITIALIZER);
        if (isMethod && (isInitializer || pool.utf8(name).equals(Descriptors.CONSTRUCTOR))) {
            boolean mayTakeParameters = !isInitializer || pool.major < Versions.JAVA_7;
            boolean isVoid = descriptor.charAt(descriptor.length() - 1) == 'V';
            require(isVoid && (mayTakeParameters || descriptor.charAt(1) == ')'), "bad descriptor");
        } else {
            text(name, isMethod ? METHOD_NAME : FIELD_NAME);
        }
    }

    /** The text at an index, which must have this form. */
    String text(int index, int form) {
        String text = pool.utf8(index);
        if ((forms[index] & form) == 0) {
            if (!hasForm(text, form)) {
                throw new ClassFormatError("bad name or descriptor \"" + text + "\"");
            }
            forms[index] |= (byte) form;
        }
        return text;
    }

    private static boolean hasForm(String text, int form) {
        if (form == METHOD_TYPE) {
            return Descriptors.isMethodType(text);
        }
        if (form == FIELD_TYPE || form == CLASS_NAME && Descriptors.charAt(text, 0) == '[') {
            return Descriptors.isFieldType(text);
        }
        return Descriptors.isName(text, 0, text.length(), form == CLASS_NAME ? "" : form == FIELD_NAME ? "/" : "/<>");
    }

    private static boolean namesMethod(String uncheckedDescriptor) {
        return Descriptors.charAt(uncheckedDescriptor, 0) == '(';
    }

    private void checkHandle(int kind, int member) {
        require(kind >= Pool.REF_GET_FIELD && kind <= Pool.REF_INVOKE_INTERFACE, "bad method handle");
        int tags = switch (kind) {
            case Pool.REF_INVOKE_VIRTUAL, Pool.REF_NEW_INVOKE_SPECIAL -> 1 << Pool.METHOD;
            case Pool.REF_INVOKE_STATIC, Pool.REF_INVOKE_SPECIAL ->
                    pool.major >= Versions.JAVA_8 ? Pool.METHODS : 1 << Pool.METHOD;
            case Pool.REF_INVOKE_INTERFACE -> 1 << Pool.INTERFACE_METHOD;
            default -> 1 << Pool.FIELD;
        };
        pool.offset(member, tags);
        boolean constructs = kind >= Pool.REF_INVOKE_VIRTUAL && pool.memberName(member).equals(Descriptors.CONSTRUCTOR);
        require(constructs == (kind == Pool.REF_NEW_INVOKE_SPECIAL), "bad method handle");
    }
}
