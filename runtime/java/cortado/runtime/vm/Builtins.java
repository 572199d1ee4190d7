package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.INVOKESTATIC;
import static cortado.runtime.classfile.Opcodes.INVOKEVIRTUAL;

import cortado.runtime.Allocator;
import cortado.runtime.Exceptions;
import cortado.runtime.Parts;
import cortado.runtime.classfile.Flags;

/** The methods that no bridge can stand for. */
final class Builtins {
    private Builtins() {}

    /** Null if it is an ordinary one. */
    static Routine find(Linker linker, int opcode, Class<?> named, String name, String descriptor) {
        if (opcode == INVOKEVIRTUAL && named.isArray() && name.equals("clone")
                && descriptor.equals("()Ljava/lang/Object;")) {
            return new Copy(named, name, descriptor);
        }
        if (opcode == INVOKESTATIC && named == Class.class && name.equals("forName")
                && descriptor.equals("(Ljava/lang/String;)Ljava/lang/Class;")) {
            return new Lookup(descriptor, linker.namespace.loader);
        }
        boolean mayBeOfHandle = Parts.loadedHandles() && opcode == INVOKEVIRTUAL;
        return mayBeOfHandle ? Handles.polymorphic(linker, named, name, descriptor) : null;
    }

    private static final class Copy extends Routine {
        Copy(Class<?> holder, String name, String descriptor) {
            super(holder, name, descriptor, Flags.PUBLIC);
        }

        @Override
        void run(Stack stack, int base) {
            give(stack, base, Allocator.copy(stack.references[base]));
        }
    }

    /** {@link Class#forName(String)}, which goes through its caller's loader. */
    private static final class Lookup extends Routine {
        private final ClassLoader loader;

        Lookup(String descriptor, ClassLoader loader) {
            super(descriptor);
            this.loader = loader;
        }

        @Override
        void run(Stack stack, int base) {
            try {
                give(stack, base, Class.forName((String) stack.references[base], true, loader));
            } catch (ClassNotFoundException missing) {
                Exceptions.raise(missing);
            }
        }
    }
}
