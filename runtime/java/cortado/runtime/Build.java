package cortado.runtime;

/** What the compiler knows. The native methods exist only while initialisers run at build time. */
public final class Build {
    public static final int WORD_BYTES = (int) number("word-bytes");
    public static final boolean BIG_ENDIAN = number("big-endian") != 0;

    /** The family of the CPU, such as "x86_64" or "powerpc". */
    public static final String ARCHITECTURE = architecture();

    /** The Java release that the JDK implements, such as 17. */
    public static final int JAVA_RELEASE = (int) number("java-release");

    /** Whether the program has a board to itself, with no operating system. */
    public static final boolean ON_BOARD = number("on-board") != 0;

    /** Whether it runs on the tasks of an RTOS, through an {@link RtosPort}. */
    public static final boolean ON_RTOS = number("on-rtos") != 0;

    /** Either of those. Memory is then scarce and never virtual, priorities are strict, and there are no system calls. */
    public static final boolean IN_FIRMWARE = ON_BOARD || ON_RTOS;

    /** Whether the code is for the CPU of a board, with or without an RTOS. */
    public static final boolean BARE_METAL = number("bare-metal") != 0;

    /** Whether the program calls C, or is called by it. */
    public static final boolean WITH_C = number("with-c") != 0;

    /** Whether its threads are those of a {@link Host}, which C may make too. */
    public static final boolean IS_GUEST = number("is-guest") != 0;

    /** Whether C has the {@code main}. */
    public static final boolean IS_LIBRARY = number("is-library") != 0;

    /** Whether it can load shared libraries. */
    public static final boolean LOADS_LIBRARIES = number("loads-libraries") != 0;

    /** Whether the C that is linked in has native methods, or a {@code JNI_OnLoad}. */
    public static final boolean HAS_LINKED_NATIVES = number("linked-natives") != 0;

    /** Whether C passes floats as integers. */
    public static final boolean SOFT_FLOAT = number("soft-float") != 0;

    /** Whether it has the interpreter, and whether it has the JIT too. */
    public static final boolean LOADS_CLASSES = number("loads-classes") != 0;

    public static final boolean HAS_JIT = number("has-jit") != 0;

    /** Whether it is built with information for debuggers. */
    public static final boolean FOR_DEBUGGER = number("for-debugger") != 0;

    static final boolean IS_X86 = ARCHITECTURE.equals("x86_64") || ARCHITECTURE.equals("x86");

    /** Whether speed is worth more code. */
    public static final boolean FOR_SPEED = number("for-speed") != 0;

    /** The most that the heap may grow to, in bytes. */
    static final long HEAP_LIMIT = number("heap-limit");

    /** The size of each thread's stack in bytes; 0 for the default. */
    static final long STACK_SIZE = number("stack-size");

    /** If not 0, all objects move after this many allocations. */
    static final int GC_STRESS = (int) number("gc-stress");

    /** Whether the heap is checked around each collection. */
    static final boolean GC_VERIFY = number("gc-verify") != 0;

    /** The name of the {@link Collector}. */
    static final String COLLECTOR = collector();

    private Build() {}

    /** The system properties of the command line: a key, its value, the next key, and so on. */
    public static native String[] properties();

    /**
     * The offset of an instance field, for {@link ObjectMemory}.
     *
     * <p>Objects are laid out last, so an initialiser can store and pass this number, but one
     * that computes with it is put off until run time.
     */
    public static native long fieldOffset(Class<?> holder, String name);

    /** The class of the primitive type with this keyword. */
    public static native Class<?> primitiveClass(String keyword);

    /** A new instance of a class of the JDK, from its constructor with no parameters; null if there is none. */
    public static native Object instantiate(String className);

    /** A resource of the JDK, in an array that must not be changed; null if there is none. */
    public static native byte[] jdkResource(String name);

    /** The same for a file under the JDK's folder. */
    public static native byte[] jdkFile(String name);

    /** The bytes as a raw DEFLATE stream, in an array that must not be changed. */
    public static native byte[] deflate(byte[] bytes);

    private static native long number(String setting);

    private static native String architecture();

    private static native String collector();
}
