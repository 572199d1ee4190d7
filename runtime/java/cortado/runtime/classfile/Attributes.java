package cortado.runtime.classfile;

/** The attributes that mean something, with where and from which version they do (JVMS tables 4.7-B and 4.7-C). */
public final class Attributes {
    public static final String VARIABLES = "LocalVariableTable";
    public static final String STACK_MAP = "StackMapTable";
    static final String GENERIC_VARIABLES = "LocalVariableTypeTable";
    static final String LINES = "LineNumberTable";

    // The places of attributes. An instance field and a record's component have the same ones.
    static final int OF_CLASS = 1;
    static final int OF_FIELD = 2;
    static final int OF_STATIC_FIELD = 4;
    static final int OF_METHOD = 8;
    static final int OF_CODE = 16;
    /** Not a place: one table may have several. */
    static final int REPEATS = 32;
    private static final int DECLARATION = OF_CLASS | OF_FIELD | OF_STATIC_FIELD | OF_METHOD;

    static final int SYNTHETIC = 0;
    static final int DEPRECATED = 1;
    static final int SIGNATURE = 2;
    static final int SOURCE_FILE = 3;
    static final int NEST_HOST = 4;
    static final int NEST_MEMBERS = 5;
    static final int PERMITTED_SUBCLASSES = 6;
    static final int INNER_CLASSES = 7;
    static final int ENCLOSING_METHOD = 8;
    static final int BOOTSTRAP_METHODS = 9;
    static final int RECORD = 10;
    static final int CONSTANT_VALUE = 11;
    static final int CODE = 12;
    static final int EXCEPTIONS = 13;
    static final int METHOD_PARAMETERS = 14;
    static final int LINE_NUMBER_TABLE = 15;
    static final int LOCAL_VARIABLE_TABLE = 16;
    static final int LOCAL_VARIABLE_TYPE_TABLE = 17;
    /** The first of those whose contents the reader does not check. */
    private static final int OPAQUE = 18;
    private static final int UNKNOWN = OPAQUE + 9;

    /** End to end, since one string takes much less ROM than many. */
    private static String names = "";

    private static final char[] NAME_STARTS = new char[UNKNOWN + 1];
    private static final byte[] PLACES = new byte[UNKNOWN + 1];
    private static final byte[] SINCE = new byte[UNKNOWN + 1];

    static {
        define(SYNTHETIC, "Synthetic", DECLARATION | REPEATS, Versions.OLDEST);
        define(DEPRECATED, "Deprecated", DECLARATION | REPEATS, Versions.OLDEST);
        define(SIGNATURE, "Signature", DECLARATION, Versions.JAVA_5);
        define(SOURCE_FILE, "SourceFile", OF_CLASS, Versions.OLDEST);
        define(NEST_HOST, "NestHost", OF_CLASS, Versions.JAVA_11);
        define(NEST_MEMBERS, "NestMembers", OF_CLASS, Versions.JAVA_11);
        define(PERMITTED_SUBCLASSES, "PermittedSubclasses", OF_CLASS, Versions.JAVA_17);
        define(INNER_CLASSES, "InnerClasses", OF_CLASS, Versions.OLDEST);
        define(ENCLOSING_METHOD, "EnclosingMethod", OF_CLASS, Versions.JAVA_5);
        define(BOOTSTRAP_METHODS, "BootstrapMethods", OF_CLASS, Versions.JAVA_7);
        define(RECORD, "Record", OF_CLASS, Versions.JAVA_16);
        define(CONSTANT_VALUE, "ConstantValue", OF_STATIC_FIELD, Versions.OLDEST);
        define(CODE, "Code", OF_METHOD, Versions.OLDEST);
        define(EXCEPTIONS, "Exceptions", OF_METHOD, Versions.OLDEST);
        define(METHOD_PARAMETERS, "MethodParameters", OF_METHOD, Versions.OLDEST);
        define(LINE_NUMBER_TABLE, LINES, OF_CODE | REPEATS, Versions.OLDEST);
        define(LOCAL_VARIABLE_TABLE, VARIABLES, OF_CODE | REPEATS, Versions.OLDEST);
        define(LOCAL_VARIABLE_TYPE_TABLE, GENERIC_VARIABLES, OF_CODE | REPEATS, Versions.JAVA_5);
        define(OPAQUE, STACK_MAP, OF_CODE, Versions.JAVA_6);
        define(OPAQUE + 1, "SourceDebugExtension", OF_CLASS, Versions.OLDEST);
        define(OPAQUE + 2, "AnnotationDefault", OF_METHOD, Versions.JAVA_5);
        define(OPAQUE + 3, "RuntimeVisibleAnnotations", DECLARATION, Versions.JAVA_5);
        define(OPAQUE + 4, "RuntimeInvisibleAnnotations", DECLARATION, Versions.JAVA_5);
        define(OPAQUE + 5, "RuntimeVisibleTypeAnnotations", DECLARATION, Versions.JAVA_5);
        define(OPAQUE + 6, "RuntimeInvisibleTypeAnnotations", DECLARATION, Versions.JAVA_5);
        define(OPAQUE + 7, "RuntimeVisibleParameterAnnotations", OF_METHOD, Versions.JAVA_5);
        define(OPAQUE + 8, "RuntimeInvisibleParameterAnnotations", OF_METHOD, Versions.JAVA_5);
    }

    private Attributes() {}

    /** They must come in order. */
    private static void define(int kind, String name, int places, int since) {
        names = names.concat(name);
        NAME_STARTS[kind + 1] = (char) names.length();
        PLACES[kind] = (byte) places;
        SINCE[kind] = (byte) since;
    }

    static int kind(String name) {
        int kind = 0;
        while (kind < UNKNOWN && !isCalled(kind, name)) {
            kind++;
        }
        return kind;
    }

    private static boolean isCalled(int kind, String name) {
        return NAME_STARTS[kind + 1] - NAME_STARTS[kind] == name.length() && names.startsWith(name, NAME_STARTS[kind]);
    }

    static int places(int kind, int major) {
        return major >= SINCE[kind] ? PLACES[kind] : 0;
    }

    /** The offset of the contents of the first with this name among those from {@code at} to {@code end}, or 0. */
    static int find(Pool pool, String name, int at, int end) {
        for (; at < end; at = end(pool, at + 6)) {
            if (pool.utf8(Input.u2(pool.bytes, at)).equals(name)) {
                return pool.major >= SINCE[kind(name)] ? at + 6 : 0;
            }
        }
        return 0;
    }

    /** The offset after the attribute with these contents. */
    public static int end(Pool pool, int contents) {
        return contents + Input.s4(pool.bytes, contents - 4);
    }
}
