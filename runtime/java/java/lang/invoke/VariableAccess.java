package java.lang.invoke;

/** The access modes of a {@link VarHandle} by name, on boxed values, for code that the compiler has not seen. */
public final class VariableAccess {
    private static final String[] ORDERINGS = {"Volatile", "Acquire", "Release", "Opaque", "Plain"};

    private VariableAccess() {}

    public static boolean isMode(String name) {
        return valueCount(withoutOrdering(name)) >= 0;
    }

    /** @param arguments the coordinates, and then the values */
    public static Object perform(VarHandle handle, String mode, Class<?> result, Object[] arguments) {
        String operation = withoutOrdering(mode);
        int coordinates = arguments.length - valueCount(operation);
        if (coordinates < 0 || coordinates > 2) {
            throw new WrongMethodTypeException("wrong number of arguments for " + mode);
        }
        Object holder = coordinates > 0 ? arguments[0] : null;
        int index = coordinates > 1 ? (Integer) MethodHandle.convert(arguments[1], int.class, false) : 0;
        Object first = coordinates < arguments.length ? arguments[coordinates] : null;
        Object last = coordinates < arguments.length ? arguments[arguments.length - 1] : null;
        boolean isPlain = operation.equals(mode);
        Object value = switch (operation) {
            case "get" -> isPlain ? handle.getReference(holder, index) : handle.getVolatileReference(holder, index);
            case "set" -> {
                if (isPlain) {
                    handle.setReference(holder, index, first);
                } else {
                    handle.setVolatileReference(holder, index, first);
                }
                yield null;
            }
            case "compareAndSet", "weakCompareAndSet" -> handle.compareAndSetReference(holder, index, first, last);
            case "compareAndExchange" -> handle.compareAndExchangeReference(holder, index, first, last);
            case "getAndSet" -> handle.getAndSetReference(holder, index, first);
            case "getAndAdd" -> handle.getAndAddReference(holder, index, first);
            default -> PrimitiveHandle.box(handle.varType(),
                    changeBits(handle, operation, holder, index, PrimitiveHandle.integerOf(first)));
        };
        return MethodHandle.convert(value, result, false);
    }

    private static long changeBits(VarHandle handle, String operation, Object holder, int index, long mask) {
        return switch (operation) {
            case "getAndBitwiseAnd" -> handle.getAndBitwiseAndInteger(holder, index, mask);
            case "getAndBitwiseOr" -> handle.getAndBitwiseOrInteger(holder, index, mask);
            default -> handle.getAndBitwiseXorInteger(holder, index, mask);
        };
    }

    /** Every mode but a plain {@code get} or {@code set} is as strong as a volatile access. */
    private static String withoutOrdering(String mode) {
        for (String ordering : ORDERINGS) {
            if (mode.endsWith(ordering)) {
                return mode.substring(0, mode.length() - ordering.length());
            }
        }
        return mode;
    }

    /** It is -1 if there is no such operation. */
    private static int valueCount(String operation) {
        return switch (operation) {
            case "get" -> 0;
            case "set", "getAndSet", "getAndAdd", "getAndBitwiseAnd", "getAndBitwiseOr", "getAndBitwiseXor" -> 1;
            case "compareAndSet", "weakCompareAndSet", "compareAndExchange" -> 2;
            default -> -1;
        };
    }
}
