package cortado.runtime;

/** Case mapping for names in protocols and options, which needs none of Unicode's tables. */
public final class Ascii {
    private Ascii() {}

    public static String toUpperCase(String text) {
        return shift(text, 'a', 'A');
    }

    public static String toLowerCase(String text) {
        return shift(text, 'A', 'a');
    }

    private static String shift(String text, char from, char to) {
        char[] units = text.toCharArray();
        for (int i = 0; i < units.length; i++) {
            units[i] += (char) (units[i] >= from && units[i] <= from + 'z' - 'a' ? to - from : 0);
        }
        return new String(units);
    }
}
