package cortado.runtime.jit;

import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Member;
import cortado.runtime.vm.DefinedClass;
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

    /** Whether a class is initialised, or is linked and has nothing to do for that. */
    static boolean isReady(Class<?> type) {
        if (type.loaded != null && type.loaded.isInitialized() || type == Object.class || type == Record.class) {
            return true;
        }
        DefinedClass defined = DefinedClass.of(type);
        if (defined == null || type.isInterface() || type.allInterfaces().length > 0) {
            return false;
        }
        for (Member field : defined.file.fields) {
            if (field.constantValue != 0) {
                return false;
            }
        }
        for (Routine method : defined.methods) {
            if (method.name.equals(Descriptors.INITIALIZER)) {
                return false;
            }
        }
        return isReady(type.getSuperclass()) && tryLink(defined);
    }
}
