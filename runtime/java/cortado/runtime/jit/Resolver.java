package cortado.runtime.jit;

import cortado.runtime.classfile.Descriptors;
import cortado.runtime.vm.Link;
import cortado.runtime.vm.Links;
import cortado.runtime.vm.LoadedClass;
import cortado.runtime.vm.Routine;

/**
 * Links ahead of the instructions, which may never run. That calls class loaders, which may throw anything. It is for
 * the interpreter to throw such a failure, if and when it matters.
 */
final class Resolver {
    private Resolver() {}

    static Link resolve(Links links, int index, int key) {
        try {
            return links.resolve(index, key);
        } catch (OutOfMemoryError | StackOverflowError lackOfRoom) {
            throw lackOfRoom;
        } catch (Throwable failure) {
            throw new Unfit();
        }
    }

    static boolean tryLink(LoadedClass type) {
        try {
            type.link();
            return true;
        } catch (OutOfMemoryError | StackOverflowError lackOfRoom) {
            throw lackOfRoom;
        } catch (Throwable failure) {
            return false;
        }
    }

    /** Whether a class is initialised, or was of a sort for which nobody can tell when that happens, and is now. */
    static boolean tryInitialize(Class<?> type) {
        LoadedClass loaded = type.loaded;
        if (loaded == null || loaded.isInitialized()) {
            return loaded != null || type == Object.class || type == Record.class;
        }
        for (Routine method : loaded.methods) {
            if (method.name.equals(Descriptors.INITIALIZER)) {
                return false;
            }
        }
        if (type.isInterface() || type.allInterfaces().length > 0 || !tryInitialize(type.getSuperclass())
                || !tryLink(loaded)) {
            return false;
        }
        loaded.initialize();
        return true;
    }
}
