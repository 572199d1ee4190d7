package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.INVOKEVIRTUAL;

import cortado.runtime.Allocator;
import cortado.runtime.TypeChecks;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Strings;

/**
 * What compiled code calls for an instruction that names a class which was not there at build time.
 *
 * <p>The class is one that has been defined in the application's loader, or else whatever the thread's context loader
 * first gives for the name.
 */
final class Trampolines {
    private Trampolines() {}

    static Object type(Class<?> caller, String name) {
        Linker linker = new Linker(caller);
        String element = Descriptors.isArray(name) ? Descriptors.className(name, Descriptors.dimensions(name)) : name;
        ClassLoader context = Thread.currentThread().getContextClassLoader();
        if (linker.namespace.find(element) == null && context != null) {
            linker.namespace.adopt(element, context.namespace().load(element));
        }
        return linker.type(name);
    }

    /** An instance on which no constructor has run. */
    static Object allocate(Class<?> type) {
        new Linker(type).allocation(type).prepare();
        return Allocator.newInstance(type);
    }

    static boolean isInstance(Object object, Class<?> caller, String name) {
        return object != null && ((Class<?>) type(caller, name)).isInstance(object);
    }

    static Object checkCast(Object object, Class<?> caller, String name) {
        if (object != null) {
            TypeChecks.checkCast(object, (Class<?>) type(caller, name));
        }
        return object;
    }

    /** The exception of a class that cannot be loaded is caught by nothing. */
    static boolean catches(Object exception, Class<?> caller, String name) {
        Class<?> type = exception.getClass();
        while (type != null && type.loaded != null && !Strings.slashed(type.getName()).equals(name)) {
            type = type.getSuperclass();
        }
        try {
            return type != null && type.loaded != null && type(caller, name) == type;
        } catch (NoClassDefFoundError missing) {
            return false;
        }
    }

    /**
     * The routine for a call or an access to a field.
     *
     * @param operands the descriptor of a static method that has the instruction's operands and result
     */
    static Object member(Class<?> caller, int opcode, String holder, String name, String descriptor, String operands) {
        Linker linker = new Linker(caller);
        Class<?> named = (Class<?>) type(caller, holder);
        Link link = opcode < INVOKEVIRTUAL ? linker.field(opcode, named, name, descriptor, false)
                : linker.call(opcode, named, name, descriptor, named.isInterface());
        Adapter adapter = new Adapter(null, null, operands, Flags.STATIC, link);
        String[] types = Kinds.parameters(operands, 0);
        adapter.arguments = new Conversion[types.length];
        for (int i = 0; i < types.length; i++) {
            adapter.arguments[i] = checking(new Linker(named), types[i]);
        }
        String result = Kinds.result(operands);
        adapter.outcome = new Conversion(linker, result, result, result);
        return adapter;
    }

    /** The build had to take on trust that an operand is of the class that the callee means by its type. */
    private static Conversion checking(Linker callee, String type) {
        try {
            boolean isObject = Descriptors.isReference(type.charAt(0));
            return new Conversion(callee, isObject ? Conversion.OBJECT : type, type, type);
        } catch (NoClassDefFoundError missing) {
            // Then the callee cannot use it as one either.
            return new Conversion(callee, type, type, type);
        }
    }
}
