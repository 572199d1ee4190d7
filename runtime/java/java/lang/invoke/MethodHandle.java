package java.lang.invoke;

import java.lang.reflect.Array;
import java.lang.reflect.Boxes;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** A function over boxed arguments. The compiler turns {@code invoke} and {@code invokeExact} into calls of its body. */
public class MethodHandle {
    /** Takes arguments of exactly the handle's types, in an array that it may change. */
    @FunctionalInterface
    public interface Body {
        Object apply(Object[] arguments) throws Throwable;
    }

    public final Body body;

    private final MethodType type;
    private final boolean isVariadic;

    MethodHandle(MethodType type, Body body) {
        this(type, body, false);
    }

    private MethodHandle(MethodType type, Body body, boolean isVariadic) {
        this.type = type;
        this.body = body;
        this.isVariadic = isVariadic;
    }

    public MethodType type() {
        return type;
    }

    public Object invokeWithArguments(Object... arguments) throws Throwable {
        Object[] own = arguments == null ? new Object[0] : Arrays.copyOf(arguments, arguments.length, Object[].class);
        return asType(MethodType.genericMethodType(own.length)).body.apply(own);
    }

    public Object invokeWithArguments(List<?> arguments) throws Throwable {
        return invokeWithArguments(arguments.toArray());
    }

    public MethodHandle asType(MethodType wanted) {
        if (wanted.equals(type)) {
            return this;
        }
        int last = type.parameterCount() - 1;
        boolean passesArray = last >= 0 && wanted.parameterCount() == last + 1
                && type.lastParameterType().isAssignableFrom(wanted.lastParameterType());
        if (isVariadic && !passesArray && wanted.parameterCount() >= last) {
            return asCollector(type.lastParameterType(), wanted.parameterCount() - last).asType(wanted);
        }
        if (!type.isConvertibleTo(wanted)) {
            throw new WrongMethodTypeException("cannot convert " + this + " to " + wanted);
        }
        return converted(wanted, false);
    }

    public MethodHandle bindTo(Object first) {
        if (type.parameterCount() == 0 || type.parameterType(0).isPrimitive()) {
            throw new IllegalArgumentException("no leading reference parameter");
        }
        return MethodHandles.insertArguments(this, 0, new Object[] {first});
    }

    public MethodHandle asSpreader(Class<?> arrayType, int count) {
        return asSpreader(type.parameterCount() - count, arrayType, count);
    }

    public MethodHandle asSpreader(int position, Class<?> arrayType, int count) {
        MethodType others = type.dropParameterTypes(position, position + count);
        MethodHandle spread = asFixedArity().asType(others.insertParameterTypes(position, elements(arrayType, count)));
        return new MethodHandle(others.insertParameterTypes(position, arrayType), arguments -> {
            Object array = arguments[position];
            if ((array == null && count == 0 ? 0 : Array.getLength(array)) != count) {
                throw new IllegalArgumentException("array is not of length " + count);
            }
            Object[] elements = new Object[count];
            Arrays.setAll(elements, index -> Array.get(array, index));
            return spread.body.apply(splice(arguments, position, 1, elements));
        });
    }

    public MethodHandle asCollector(Class<?> arrayType, int count) {
        return asCollector(type.parameterCount() - 1, arrayType, count);
    }

    public MethodHandle asCollector(int position, Class<?> arrayType, int count) {
        if (position < 0 || position >= type.parameterCount() || !type.parameterType(position).isAssignableFrom(arrayType)) {
            throw new IllegalArgumentException("array type not assignable to argument");
        }
        MethodType others = type.dropParameterTypes(position, position + 1);
        return new MethodHandle(others.insertParameterTypes(position, elements(arrayType, count)), arguments -> {
            Object array = Array.newInstance(arrayType.getComponentType(), count);
            for (int i = 0; i < count; i++) {
                Array.set(array, i, arguments[position + i]);
            }
            return body.apply(splice(arguments, position, count, new Object[] {array}));
        });
    }

    public MethodHandle asVarargsCollector(Class<?> arrayType) {
        asCollector(arrayType, 0);
        return new MethodHandle(type.changeParameterType(type.parameterCount() - 1, arrayType), body, true);
    }

    public MethodHandle asFixedArity() {
        return isVariadic ? new MethodHandle(type, body) : this;
    }

    public MethodHandle withVarargs(boolean variadic) {
        return variadic ? new MethodHandle(type, body, true) : asFixedArity();
    }

    public boolean isVarargsCollector() {
        return isVariadic;
    }

    @Override
    public String toString() {
        return "MethodHandle" + type;
    }

    /** @param narrows whether primitive values may be cast, as well as widened */
    final MethodHandle converted(MethodType wanted, boolean narrows) {
        return new MethodHandle(wanted, arguments -> {
            for (int i = 0; i < arguments.length; i++) {
                arguments[i] = convert(arguments[i], type.parameterType(i), narrows);
            }
            Object result = body.apply(arguments);
            return type.returnType() == void.class ? zero(wanted.returnType()) : convert(result, wanted.returnType(), narrows);
        });
    }

    static Object convert(Object value, Class<?> type, boolean narrows) {
        if (type == void.class || !type.isPrimitive()) {
            return type == void.class ? null : type.cast(value);
        }
        if (narrows) {
            Object number = value instanceof Boolean flag ? (flag ? 1 : 0) : value instanceof Character unit ? (Object) (int) unit : value;
            return Boxes.cast(number == null ? (Number) 0 : (Number) number, type);
        }
        Object widened = Boxes.widen(java.util.Objects.requireNonNull(value), type);
        if (widened == null) {
            throw new ClassCastException("Cannot cast " + value.getClass().getName() + " to " + type.getName());
        }
        return widened;
    }

    static Object zero(Class<?> type) {
        return convert(null, type, true);
    }

    /** A copy with {@code inserted} in place of {@code count} elements. */
    static Object[] splice(Object[] all, int position, int count, Object[] inserted) {
        Object[] result = Arrays.copyOf(all, all.length - count + inserted.length);
        System.arraycopy(inserted, 0, result, position, inserted.length);
        System.arraycopy(all, position + count, result, position + inserted.length, all.length - position - count);
        return result;
    }

    private static List<Class<?>> elements(Class<?> arrayType, int count) {
        if (!arrayType.isArray()) {
            throw new IllegalArgumentException("not an array type: " + arrayType);
        }
        return Collections.nCopies(count, arrayType.getComponentType());
    }
}
