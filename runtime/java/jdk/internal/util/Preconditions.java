package jdk.internal.util;

import cortado.annotation.Cold;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Range checks whose messages need no formatter. */
public final class Preconditions {
    private Preconditions() {}

    /** What the checks take as {@code failure}. They give it the whole message, and no numbers. */
    public static <X extends RuntimeException> BiFunction<String, List<Number>, X> outOfBoundsExceptionFormatter(
            Function<String, X> constructor) {
        return (message, numbers) -> constructor.apply(message);
    }

    public static <X extends RuntimeException> int checkIndex(
            int index, int length, BiFunction<String, List<Number>, X> failure) {
        if (index < 0 || index >= length) {
            throw badIndex(index, length, failure);
        }
        return index;
    }

    public static <X extends RuntimeException> long checkIndex(
            long index, long length, BiFunction<String, List<Number>, X> failure) {
        if (index < 0 || index >= length) {
            throw badIndex(index, length, failure);
        }
        return index;
    }

    public static <X extends RuntimeException> int checkFromToIndex(
            int from, int to, int length, BiFunction<String, List<Number>, X> failure) {
        return (int) checkFromToIndex((long) from, to, length, failure);
    }

    public static <X extends RuntimeException> long checkFromToIndex(
            long from, long to, long length, BiFunction<String, List<Number>, X> failure) {
        if (from < 0 || to < from || length < to) {
            throw outOfBounds("Range [" + from + ", " + to + ")", length, failure);
        }
        return from;
    }

    public static <X extends RuntimeException> int checkFromIndexSize(
            int from, int size, int length, BiFunction<String, List<Number>, X> failure) {
        return (int) checkFromIndexSize((long) from, size, length, failure);
    }

    public static <X extends RuntimeException> long checkFromIndexSize(
            long from, long size, long length, BiFunction<String, List<Number>, X> failure) {
        if (from < 0 || size < 0 || length < from || length - from < size) {
            throw outOfBounds("Range [" + from + ", " + from + " + " + size + ")", length, failure);
        }
        return from;
    }

    @Cold
    private static RuntimeException badIndex(
            long index, long length, BiFunction<String, List<Number>, ? extends RuntimeException> failure) {
        return outOfBounds("Index " + index, length, failure);
    }

    @Cold
    private static RuntimeException outOfBounds(
            String subject, long length, BiFunction<String, List<Number>, ? extends RuntimeException> failure) {
        String message = subject + " out of bounds for length " + length;
        return failure == null ? new IndexOutOfBoundsException(message) : failure.apply(message, null);
    }
}
