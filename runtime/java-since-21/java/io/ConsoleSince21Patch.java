package java.io;

import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.system.Terminal;
import jdk.internal.io.JdkConsoleImplPatch;

/** The console is always that of {@code java.base}. The JDK would search its modules for another. */
@Patch
final class ConsoleSince21Patch {
    @Replace(optional = true)
    private static boolean istty() {
        return Terminal.isTerminal(0) && Terminal.isTerminal(1);
    }

    @Replace
    @Before(25)
    private static Console instantiateConsole(boolean onTerminal) {
        return onTerminal ? new ProxyingConsole(JdkConsoleImplPatch.inUtf8()) : null;
    }

    @Replace
    @Since(25)
    private static Console instantiateConsole() {
        return istty() ? new ProxyingConsole(JdkConsoleImplPatch.inUtf8()) : null;
    }
}
