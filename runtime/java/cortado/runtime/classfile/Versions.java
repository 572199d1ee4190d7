package cortado.runtime.classfile;

/** The major versions at which the rules for class files change (JVMS 4.1). */
public final class Versions {
    public static final int OLDEST = 45;
    public static final int JAVA_1_4 = 48;
    public static final int JAVA_5 = 49;
    public static final int JAVA_6 = 50;
    public static final int JAVA_7 = 51;
    public static final int JAVA_8 = 52;
    public static final int JAVA_9 = 53;
    public static final int JAVA_11 = 55;
    public static final int JAVA_12 = 56;
    public static final int JAVA_16 = 60;
    public static final int JAVA_17 = 61;
    public static final int NEWEST = 69;

    private static final int PREVIEW = 0xffff;

    private Versions() {}

    static boolean isSupported(int major, int minor) {
        return major >= OLDEST && major <= NEWEST && (major < JAVA_12 || minor == 0 || minor == PREVIEW);
    }
}
