package cortado.runtime.vm;

import cortado.runtime.Build;
import cortado.runtime.Classes;
import cortado.runtime.ObjectHeader;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Strings;
import java.io.Serializable;

/** A class of arrays that the image lacks. */
public final class ArrayClass extends LoadedClass {
    /** The image has all of these, in the order of {@code newarray}'s operand. */
    private static final Class<?>[] OF_PRIMITIVES = {
        boolean[].class, char[].class, float[].class, double[].class,
        byte[].class, short[].class, int[].class, long[].class,
    };

    private static final int FIRST_OPERAND = 4;
    private static final Class<?>[] INTERFACES = {Cloneable.class, Serializable.class};

    /** Those whose components are of the image, which has nowhere to note them. */
    private static ArrayClass ofCompiled;

    private ArrayClass next;

    private ArrayClass(Class<?> component) {
        super(Namespace.of(component), Descriptors.arrayOf(component.getName()),
                component.accessFlags & Flags.PUBLIC | Flags.FINAL | Flags.ABSTRACT,
                Object.class, INTERFACES, new char[0]);
        mirror.describeElements(component, ObjectHeader.LENGTH + 4 + Build.WORD_BYTES - 1 & -Build.WORD_BYTES);
    }

    public static Class<?> ofOperand(int operand) {
        return OF_PRIMITIVES[operand - FIRST_OPERAND];
    }

    public static Class<?> of(Class<?> component) {
        return component.arrayType != null ? component.arrayType : make(component);
    }

    /** The class with a name as {@link Class#getName} gives it, whose elements are found through a loader. */
    public static Class<?> named(String name, ClassLoader loader) throws ClassNotFoundException {
        if (Strings.has(name, '/') || !Descriptors.isFieldType(Strings.slashed(name))) {
            throw new ClassNotFoundException(name);
        }
        int dimensions = Descriptors.dimensions(name);
        Class<?> type = Classes.primitive(name.charAt(dimensions));
        if (type == null) {
            type = Class.forName(Descriptors.className(name, dimensions), false, loader);
        }
        for (; dimensions > 0; dimensions--) {
            type = of(type);
        }
        return type;
    }

    /** The same through the application's loader; null if there is none. */
    public static Class<?> ofImage(String name) {
        try {
            return named(name, ClassLoader.getSystemClassLoader());
        } catch (ClassNotFoundException missing) {
            return null;
        }
    }

    private static synchronized Class<?> make(Class<?> component) {
        if (Descriptors.dimensions(component.getName()) == Descriptors.MOST_DIMENSIONS) {
            throw new IllegalArgumentException();
        }
        LoadedClass loaded = component.loaded;
        if (loaded != null) {
            return loaded.arrayType != null ? loaded.arrayType : (loaded.arrayType = new ArrayClass(component).mirror);
        }
        ArrayClass array = ofCompiled;
        while (array != null && array.mirror.getComponentType() != component) {
            array = array.next;
        }
        if (array == null) {
            array = new ArrayClass(component);
            array.next = ofCompiled;
            ofCompiled = array;
        }
        return array.mirror;
    }
}
