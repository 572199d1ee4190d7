package cortado.runtime.vm;

import cortado.runtime.classfile.Flags;

/** Calls between routines and code that passes every value as an object: reflection, proxies and method handles. */
final class Boxed {
    private Boxed() {}

    /** The arguments are of exactly the routine's types. The receiver is ignored if it takes none. */
    static Object invoke(Routine routine, Object receiver, Object[] arguments) {
        int first = routine.is(Flags.STATIC) ? 0 : 1;
        // Nothing may throw among the pushes.
        long[] numbers = new long[routine.kinds.length];
        for (int i = first; i < numbers.length; i++) {
            numbers[i] = routine.kinds[i] == Kinds.REFERENCE ? 0 : bits(arguments[i - first]);
        }
        Stack stack = Stack.open(routine);
        for (int i = 0; i < numbers.length; i++) {
            if (routine.kinds[i] == Kinds.REFERENCE) {
                stack.pushReference(i < first ? receiver : arguments[i - first]);
            } else if (Kinds.isWide(routine.kinds[i])) {
                stack.pushLong(numbers[i]);
            } else {
                stack.pushInt((int) numbers[i]);
            }
        }
        if (routine.result == Kinds.REFERENCE) {
            return stack.callForReference(routine);
        }
        return box(stack.callForLong(routine), Kinds.result(routine.descriptor).charAt(0));
    }

    /** The arguments of a routine that is running, without any receiver. */
    static Object[] arguments(Routine routine, Stack stack, int base) {
        String[] types = Kinds.parameters(routine.descriptor, 0);
        Object[] values = new Object[types.length];
        for (int i = 0, at = routine.is(Flags.STATIC) ? base : base + 1; i < types.length; i++) {
            int kind = Kinds.of(types[i].charAt(0));
            values[i] = kind == Kinds.REFERENCE ? stack.references[at] : box(stack.get(at, kind), types[i].charAt(0));
            at += Kinds.slots(kind);
        }
        return values;
    }

    /** Ends a routine with a value, which must be an instance of its result's type or of exactly that type's box. */
    static void give(Routine routine, Class<?> type, Stack stack, int base, Object value) {
        stack.clear(base, base + routine.slots);
        if (routine.result == Kinds.REFERENCE) {
            stack.references[base] = type.cast(value);
        } else if (routine.result != Kinds.VOID) {
            Class<?> box = box(0, Kinds.result(routine.descriptor).charAt(0)).getClass();
            stack.set(base, routine.result, bits(box.cast(value)));
        }
    }

    static long bits(Object box) {
        if (box instanceof Float number) {
            return Float.floatToRawIntBits(number);
        } else if (box instanceof Double number) {
            return Double.doubleToRawLongBits(number);
        } else if (box instanceof Boolean flag) {
            return flag ? 1 : 0;
        }
        return box instanceof Character unit ? unit : ((Number) box).longValue();
    }

    static Object box(long bits, char type) {
        return switch (type) {
            case 'Z' -> (Object) ((bits & 1) != 0);
            case 'B' -> (Object) (byte) bits;
            case 'C' -> (Object) (char) bits;
            case 'S' -> (Object) (short) bits;
            case 'I' -> (Object) (int) bits;
            case 'J' -> (Object) bits;
            case 'F' -> (Object) Float.intBitsToFloat((int) bits);
            case 'D' -> (Object) Double.longBitsToDouble(bits);
            default -> null;
        };
    }
}
