package cortado.runtime.vm;

import cortado.runtime.classfile.Flags;

/** A method that has no code to run: it is abstract or native, or several defaults compete for it. */
final class Failing extends Routine {
    Failing(Class<?> holder, String name, String descriptor, int flags) {
        super(holder, name, descriptor, flags);
    }

    @Override
    void run(Stack stack, int base) {
        String method = Errors.member(holder, name, descriptor);
        if (is(Flags.NATIVE)) {
            throw new UnsatisfiedLinkError(method);
        }
        throw is(Flags.ABSTRACT) ? new AbstractMethodError(method)
                : new IncompatibleClassChangeError("Conflicting default methods: ".concat(method));
    }
}
