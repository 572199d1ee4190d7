package jdk.internal.util;

import cortado.annotation.Patch;
import java.util.List;
import java.util.function.BiFunction;

@Patch
final class PreconditionsSince21Patch {
    public static final BiFunction<String, List<Number>, StringIndexOutOfBoundsException> SIOOBE_FORMATTER =
            (message, numbers) -> new StringIndexOutOfBoundsException(message);
    public static final BiFunction<String, List<Number>, ArrayIndexOutOfBoundsException> AIOOBE_FORMATTER =
            (message, numbers) -> new ArrayIndexOutOfBoundsException(message);
    public static final BiFunction<String, List<Number>, IndexOutOfBoundsException> IOOBE_FORMATTER =
            (message, numbers) -> new IndexOutOfBoundsException(message);
}
