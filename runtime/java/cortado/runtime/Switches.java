package cortado.runtime;

/** The tests of a pattern switch's constant labels. */
public final class Switches {
    private Switches() {}

    public static boolean isText(Object target, String label) {
        return label.equals(target);
    }

    public static boolean isNumber(Object target, int label) {
        return target instanceof Character unit ? unit == label
                : target instanceof Number number && number.intValue() == label;
    }

    public static boolean isNamed(Object target, String name) {
        return target instanceof Enum<?> constant && constant.name().equals(name);
    }
}
