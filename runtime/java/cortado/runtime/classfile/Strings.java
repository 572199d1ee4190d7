package cortado.runtime.classfile;

/** The few operations on text that the loader needs. The JDK's serve each coding apart, in far more ROM. */
public final class Strings {
    private Strings() {}

    /** A class's name as {@link Class#getName} gives it. */
    public static String dotted(String name) {
        return replace(name, '/', '.');
    }

    /** A class's name in internal form. */
    public static String slashed(String name) {
        return replace(name, '.', '/');
    }

    public static boolean has(String text, char unit) {
        return find(text, unit, 0) >= 0;
    }

    /** The first index of a unit from {@code at} on, or -1. */
    public static int find(String text, char unit, int at) {
        for (; at < text.length(); at++) {
            if (text.charAt(at) == unit) {
                return at;
            }
        }
        return -1;
    }

    /** The last index of a unit, or -1. */
    public static int findLast(String text, char unit) {
        int at = text.length() - 1;
        while (at >= 0 && text.charAt(at) != unit) {
            at--;
        }
        return at;
    }

    /** One of the words in a list that has a space after each. One string takes much less ROM than many. */
    public static String word(String list, int index) {
        int start = 0;
        for (; index > 0; index--) {
            start = find(list, ' ', start) + 1;
        }
        return list.substring(start, find(list, ' ', start));
    }

    private static String replace(String text, char old, char unit) {
        char[] units = new char[text.length()];
        for (int i = 0; i < units.length; i++) {
            units[i] = text.charAt(i) == old ? unit : text.charAt(i);
        }
        return new String(units, 0, units.length);
    }
}
