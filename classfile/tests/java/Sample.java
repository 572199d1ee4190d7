package demo;

import java.util.function.IntSupplier;

/** Has each attribute that the reader keeps. */
@Sample.Mark(number = -7, letter = 'é', kinds = {Thread.State.NEW}, type = int[].class, inner = @Deprecated)
public record Sample(@Deprecated long wide) implements Cloneable {
    @interface Mark {
        byte number();

        char letter();

        Thread.State[] kinds();

        Class<?> type();

        Deprecated inner();
    }

    static final String TEXT = "\0é€😀\ud800";
    static final double HALF = 0.5;
    static int counter;

    static IntSupplier closures(int captured) {
        new Object() {};
        return () -> captured;
    }

    static int guarded(int[] values) {
        try {
            return values[0];
        } catch (RuntimeException failure) {
            return -1;
        }
    }

    static int dense(int key) {
        switch (key) {
            case Integer.MAX_VALUE - 2: return 1;
            case Integer.MAX_VALUE - 1: return 2;
            case Integer.MAX_VALUE: return 3;
            default: return 0;
        }
    }
}
