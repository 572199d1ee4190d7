package cortado.library;

import cortado.annotation.Reflects;
import cortado.annotation.Subject;

/** Tells the compiler what the JDK will reach by reflection, where constants do not show it. Calls do nothing. */
public final class Keep {
    private Keep() {}

    /** The class can be looked up, and reflection on a computed class covers it. */
    @Reflects(Subject.CLASSES)
    public static void named(String className) {}

    @Reflects(Subject.CONSTRUCTORS)
    public static void constructors(Class<?> type) {}
}
