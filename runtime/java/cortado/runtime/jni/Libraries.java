package cortado.runtime.jni;

import cortado.annotation.Extern;
import cortado.annotation.Has;
import cortado.c.CFunction;
import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.Platform;
import java.io.File;
import java.util.ArrayList;

/** The libraries of native methods: those that are linked in, and in a dynamic executable those that it loads. */
public final class Libraries {
    private static final String ON_LOAD = "JNI_OnLoad";
    private static final String ADVICE = "; link the library in, or build with --with jni to load it";

    private static final int RTLD_LAZY = 1;

    /** The dynamic loader's handles. */
    private static final ArrayList<Long> LOADED = new ArrayList<>();

    /** The symbols of the linked {@code JNI_OnLoad} functions that have been called. */
    private static final ArrayList<String> STARTED = new ArrayList<>();

    private Libraries() {}

    /** {@link System#loadLibrary}. */
    public static void loadByName(String name) {
        if (name.indexOf('/') >= 0) {
            throw new UnsatisfiedLinkError("Directory separator should not appear in library name: ".concat(name));
        }
        if (!Build.WITH_C || !(useLinked(name) || Build.LOADS_LIBRARIES && search(name) || useUnnamed())) {
            String searched = Build.LOADS_LIBRARIES ? ": ".concat(searchPath()) : ADVICE;
            throw new UnsatisfiedLinkError("no " + name + " in java.library.path" + searched);
        }
    }

    /** {@link System#load}. */
    public static void load(String path) {
        if (!path.startsWith("/")) {
            throw new UnsatisfiedLinkError("Expecting an absolute path of the library: ".concat(path));
        }
        String file = path.substring(path.lastIndexOf('/') + 1);
        String name = file.startsWith("lib") && file.endsWith(".so") ? file.substring(3, file.length() - 3) : file;
        if (!Build.WITH_C || !(useLinked(name) || Build.LOADS_LIBRARIES && loadFile(path) || useUnnamed())) {
            throw new UnsatisfiedLinkError("Can't load library: " + path + (Build.LOADS_LIBRARIES ? "" : ADVICE));
        }
    }

    /** The default of {@code java.library.path}, with the places that Debian uses. */
    public static String usualPath() {
        String system = switch (Build.ARCHITECTURE) {
            case "x86" -> "i386-linux-gnu";
            case "arm" -> Build.SOFT_FLOAT ? "arm-linux-gnueabi" : "arm-linux-gnueabihf";
            case "mips" -> Build.BIG_ENDIAN ? "mips-linux-gnu" : "mipsel-linux-gnu";
            default -> Build.ARCHITECTURE + "-linux-gnu";
        };
        return "/usr/java/packages/lib:/usr/lib/" + system + "/jni:/lib/" + system + ":/usr/lib/" + system
                + ":/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib";
    }

    /** Calls the plain {@code JNI_OnLoad} that is linked in, if there is one and it has not been called. */
    static void startLinked() {
        startLinked(ON_LOAD);
    }

    /** A function of a library that has been loaded; zero if there is none. */
    static synchronized Address find(String symbol) {
        for (long library : LOADED) {
            Address function = lookUp(Address.of(library), symbol);
            if (!function.isZero()) {
                return function;
            }
        }
        return Address.zero();
    }

    private static boolean useLinked(String name) {
        String own = ON_LOAD + '_' + name;
        if (!linkedSymbol(own).isZero()) {
            startLinked(own);
            return true;
        }
        if (!isInput(name)) {
            return false;
        }
        startLinked();
        return true;
    }

    /** An object's file need not be named after its library. If the program names none, they stand for any. */
    private static boolean useUnnamed() {
        if (!Build.HAS_LINKED_NATIVES || namesAnInput()) {
            return false;
        }
        startLinked();
        return true;
    }

    private static void startLinked(String symbol) {
        Address function = linkedSymbol(symbol);
        if (!function.isZero()) {
            synchronized (Libraries.class) {
                if (!STARTED.contains(symbol)) {
                    STARTED.add(symbol);
                    start(function, symbol);
                }
            }
        }
    }

    private static String searchPath() {
        String path = System.getProperty("java.library.path", "");
        String first = path.equals(usualPath()) ? System.getenv("LD_LIBRARY_PATH") : null;
        return first == null || first.isEmpty() ? path : first + ':' + path;
    }

    private static boolean search(String name) {
        String path = searchPath();
        for (int start = 0, end; start <= path.length(); start = end + 1) {
            end = (path + ':').indexOf(':', start);
            if (loadFile((start == end ? "." : path.substring(start, end)) + '/' + System.mapLibraryName(name))) {
                return true;
            }
        }
        // The dynamic loader has places of its own, and knows the libraries that the executable was linked with.
        Address library = open(System.mapLibraryName(name), RTLD_LAZY);
        if (!library.isZero()) {
            adopt(library, name);
        }
        return !library.isZero();
    }

    /** False if there is no such file. */
    private static boolean loadFile(String path) {
        if (!new File(path).exists()) {
            return false;
        }
        Address library = open(path, RTLD_LAZY);
        if (library.isZero()) {
            throw new UnsatisfiedLinkError(path + ": " + Platform.text(lastError()));
        }
        adopt(library, path);
        return true;
    }

    private static synchronized void adopt(Address library, String name) {
        Long handle = library.toLong();
        if (LOADED.contains(handle)) {
            return;
        }
        LOADED.add(handle);
        Address function = lookUp(library, ON_LOAD);
        try {
            if (!function.isZero()) {
                start(function, name);
            }
        } catch (Throwable failure) {
            LOADED.remove(handle);
            throw failure;
        }
    }

    private static void start(Address onLoad, String name) {
        Locals locals = Locals.current();
        int outerBase = locals.base();
        int start = locals.open();
        int version;
        try {
            version = call(onLoad, Invocation.machine(), Address.zero());
        } finally {
            locals.close(start, outerBase);
        }
        if (!Jni.supports(version)) {
            throw new UnsatisfiedLinkError("unsupported JNI version 0x" + Integer.toHexString(version) + " required by " + name);
        }
    }

    /** The address of a {@code JNI_OnLoad} function that is linked in, or zero. The compiler writes this. */
    private static native Address linkedSymbol(String symbol);

    /** Whether an object or archive of this library's name is linked in. The compiler writes this. */
    private static native boolean isInput(String name);

    /** Whether the application has the name of such a library as a string. */
    @Has("library-names")
    private static native boolean namesAnInput();

    @CFunction(indirect = true)
    private static native int call(Address onLoad, Address machine, Address reserved);

    @CFunction("dlopen")
    private static native Address open(String path, int flags);

    @CFunction("dlsym")
    private static native Address lookUp(Address library, String symbol);

    @Extern(value = "dlerror", leaf = true)
    private static native Address lastError();
}
