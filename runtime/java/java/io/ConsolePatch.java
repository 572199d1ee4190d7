package java.io;

import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.Descriptors;
import cortado.system.Terminal;

@Patch
final class ConsolePatch {
    @Replace
    @Before(25)
    private static String encoding() {
        return "UTF-8";
    }

    @Replace
    @Before(21)
    private static boolean echo(boolean on) throws IOException {
        return Terminal.setEcho(0, on);
    }

    /** A bit for each standard stream that is a terminal. */
    @Replace(optional = true)
    private static int ttyStatus() {
        int status = 0;
        for (int descriptor = 0; descriptor < Descriptors.FIRST_OWN; descriptor++) {
            status |= Terminal.isTerminal(descriptor) ? 1 << descriptor : 0;
        }
        return status;
    }
}
