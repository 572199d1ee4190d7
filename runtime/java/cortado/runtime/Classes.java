package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Needs;
import cortado.runtime.vm.ArrayClass;
import java.util.ArrayList;

/** Finds classes by name, initialises them, and makes their instances, as far as the compiler has provided for. */
public final class Classes {
    /** Whether advice on a missing class is the cause of its exception. To suppress one takes the collections. */
    public static final boolean ADVISES_BY_CAUSE = Build.LOADS_CLASSES && Build.IN_FIRMWARE;

    private Classes() {}

    /** The class with a name as {@link Class#getName} gives it; null if the program has none. */
    @Needs("reflection")
    public static Class<?> find(String name) {
        if (name.startsWith("[")) {
            if (Build.LOADS_CLASSES) {
                return ArrayClass.ofImage(name);
            }
            boolean isComplete = name.indexOf('/') < 0 && endOfType(name, 0) == name.length();
            return isComplete ? findType(name, 0) : null;
        }
        int hash = name.hashCode();
        int low = 0;
        for (int high = Image.classCount; low < high; ) {
            int middle = (low + high) >>> 1;
            if (at(middle).getName().hashCode() < hash) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        for (; low < Image.classCount && at(low).getName().hashCode() == hash; low++) {
            if (at(low).getName().equals(name)) {
                return at(low);
            }
        }
        return Parts.modules() ? (Class<?>) Images.find(ModuleImage.key(ModuleImage.CLASS, name)) : null;
    }

    /** The class of arrays of a class, where the image may lack it; null if the program has none. */
    public static Class<?> arrayOf(Class<?> component) {
        if (component.arrayType != null || component.isPrimitive()) {
            return component.arrayType;
        }
        if (Build.LOADS_CLASSES) {
            return ArrayClass.of(component);
        }
        String name = component.isArray() ? "[".concat(component.getName())
                : Texts.join("[L", component.getName(), ";");
        return (Class<?>) Images.find(ModuleImage.key(ModuleImage.CLASS, name));
    }

    /** As {@link #find}. Every class of the application that has code is then kept. */
    @Needs("frame-classes")
    public static Class<?> ofFrame(String name) {
        return find(name);
    }

    /** The classes in a record of names with slashes. */
    public static Class<?>[] listed(Class<?> user, int record) {
        Class<?>[] classes = new Class<?>[Metadata.count(record)];
        for (int i = 0; i < classes.length; i++) {
            classes[i] = ofType(user, "L" + Metadata.text(record, i) + ";", 0);
        }
        return classes;
    }

    /** The class of the type that starts at an index of a descriptor, which is in the class {@code user}. */
    public static Class<?> ofType(Class<?> user, String descriptor, int start) {
        if (Build.LOADS_CLASSES && user.loaded != null) {
            return user.loaded.namespace.ofType(descriptor, start);
        }
        Class<?> type = findType(descriptor, start);
        if (type == null) {
            int end = endOfType(descriptor, start);
            Linkage.missingClass(descriptor.charAt(start) == 'L' ? descriptor.substring(start + 1, end - 1)
                    : descriptor.substring(start, end));
        }
        return type;
    }

    public static Class<?>[] ofParameters(Class<?> user, String descriptor) {
        ArrayList<Class<?>> types = new ArrayList<>();
        for (int start = 1; descriptor.charAt(start) != ')'; start = endOfType(descriptor, start)) {
            types.add(ofType(user, descriptor, start));
        }
        return types.toArray(new Class<?>[types.size()]);
    }

    public static Class<?> ofResult(Class<?> user, String descriptor) {
        return ofType(user, descriptor, descriptor.lastIndexOf(')') + 1);
    }

    @Needs("reflection")
    public static void initialize(Class<?> type) {
        if (Build.LOADS_CLASSES && type.loaded != null) {
            type.loaded.initialize();
            return;
        }
        if ((Metadata.ofCompiled(type, Metadata.FLAGS) & Metadata.UNINITIALIZABLE) != 0) {
            throw leftOut("the initialiser of", type);
        }
        int invoker = Metadata.ofCompiled(type, Metadata.INITIALIZER);
        try {
            if (invoker != 0) {
                Metadata.target(invoker).invoke(null, null);
            }
        } catch (Throwable error) {
            throw (Error) error;
        }
        Metadata.keep(type);
    }

    /** An instance on which no constructor has run. */
    public static Object allocate(Class<?> type) throws InstantiationException {
        if (java.lang.reflect.Modifier.isAbstract(type.getModifiers())) {
            throw new InstantiationException(type.getName());
        }
        if (!Metadata.has(type, Metadata.ALLOCATABLE)) {
            throw leftOut("instances of", type);
        }
        initialize(type);
        return Allocator.newInstance(type);
    }

    /** What reflection throws when it wants something that the compiler did not foresee. */
    public static Error leftOut(String what, Class<?> type) {
        return new LinkageError("the program was built without " + what + " " + type.getName()
                + advice(type.getName()));
    }

    public static String advice(String className) {
        return "; build it with --keep '" + className + "'";
    }

    /** Null if no primitive type has this descriptor. */
    public static Class<?> primitive(char descriptor) {
        return switch (descriptor) {
            case 'Z' -> boolean.class;
            case 'B' -> byte.class;
            case 'C' -> char.class;
            case 'S' -> short.class;
            case 'I' -> int.class;
            case 'J' -> long.class;
            case 'F' -> float.class;
            case 'D' -> double.class;
            case 'V' -> void.class;
            default -> null;
        };
    }

    private static Class<?> findType(String descriptor, int start) {
        return switch (descriptor.charAt(start)) {
            case 'L' -> {
                String name = descriptor.substring(start + 1, descriptor.indexOf(';', start));
                yield name.startsWith("[") ? null : find(name.replace('/', '.'));
            }
            case '[' -> {
                Class<?> component = findType(descriptor, start + 1);
                yield component == null ? null
                        : Parts.modules() || Build.LOADS_CLASSES ? arrayOf(component) : component.arrayType;
            }
            default -> primitive(descriptor.charAt(start));
        };
    }

    /** 0 if the type is cut short. */
    private static int endOfType(String descriptor, int start) {
        while (descriptor.startsWith("[", start)) {
            start++;
        }
        return descriptor.startsWith("L", start) ? descriptor.indexOf(';', start) + 1 : start + 1;
    }

    private static Class<?> at(int index) {
        return (Class<?>) Image.classes.loadWord(index * WORD_BYTES).toObject();
    }
}
