package java.lang;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Build;

/** The JDK's counter is in the JVM's own memory. */
@Patch(replacesInitializer = true)
final class Thread$ThreadIdentifiersPatch {
    /** It starts at the number that the JVM gives the main thread. */
    private static long unused = Build.JAVA_RELEASE < 25 ? 1 : 3;

    @Replace
    static long next() {
        synchronized (Thread$ThreadIdentifiersPatch.class) {
            return unused++;
        }
    }
}
