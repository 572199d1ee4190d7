package cortado.modules;

import cortado.runtime.ModuleLoader;
import cortado.runtime.Parts;
import java.util.Objects;

/**
 * Lists, loads and releases the modules of a program that was built {@code --with modules}. Any other has none.
 *
 * <p>A module's name is that of the file that it was built as, without {@code .mod}. {@link Class#forName} and
 * {@link java.util.ServiceLoader} load modules too.
 */
public final class Modules {
    private Modules() {}

    /** The names of the modules on the path or in flash, whether or not they are loaded. */
    public static String[] list() {
        return Parts.modules() ? ModuleLoader.names() : new String[0];
    }

    /**
     * Loads a module and those that it needs, and holds it until it is released. It initialises no class.
     *
     * @throws ModuleError if there is no such module, or it is refused
     * @throws OutOfMemoryError if there is no RAM for it
     */
    public static void load(String name) {
        if (!Parts.modules()) {
            throw new ModuleError("the program was built without --with modules");
        }
        ModuleLoader.load(Objects.requireNonNull(name));
    }

    /** Whether a module has RAM now. */
    public static boolean isLoaded(String name) {
        return ramBytes(name) != 0;
    }

    /** The RAM that a module has now, apart from the heap. It is 0 unless the module is loaded. */
    public static int ramBytes(String name) {
        return Parts.modules() ? ModuleLoader.bytesOf(Objects.requireNonNull(name)) : 0;
    }

    /**
     * Stops holding a module, and collects the whole heap. The module goes, with its static fields, at the first such
     * collection that finds nothing else referring to it.
     *
     * @return whether it is gone already
     */
    public static boolean release(String name) {
        return !Parts.modules() || ModuleLoader.release(Objects.requireNonNull(name));
    }
}
