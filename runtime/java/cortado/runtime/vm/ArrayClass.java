package cortado.runtime.vm;

import cortado.runtime.Build;
import cortado.runtime.ObjectHeader;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Flags;
import java.io.Serializable;

/** A class of arrays that the image lacks. */
public final class ArrayClass extends LoadedClass {
    /** The image has all of these, in the order of {@code newarray}'s operand. */
    private static final Class<?>[] OF_PRIMITIVES = {
        boolean[].class, char[].class, float[].class, double[].class, byte[].class, short[].class, int[].class, long[].class,
    };

    private static final int FIRST_OPERAND = 4;
    private static final Class<?>[] INTERFACES = {Cloneable.class, Serializable.class};

    /** Those whose components are of the image, which has nowhere to note them. */
    private static ArrayClass ofCompiled;

    private ArrayClass next;

    private ArrayClass(Class<?> component) {
        super(Namespace.of(component), Descriptors.arrayOf(component.getName()),
                component.accessFlags & Flags.PUBLIC | Flags.FINAL | Flags.ABSTRACT, Object.class, INTERFACES, new char[0]);
        mirror.describeElements(component, ObjectHeader.LENGTH + 4 + Build.WORD_BYTES - 1 & -Build.WORD_BYTES);
    }

    public static Class<?> ofOperand(int operand) {
        return OF_PRIMITIVES[operand - FIRST_OPERAND];
    }

    public static Class<?> of(Class<?> component) {
        return component.arrayType != null ? component.arrayType : make(component);
    }

    private static synchronized Class<?> make(Class<?> component) {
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
