package jdk.internal.io;

import cortado.annotation.Alias;
import cortado.annotation.Before;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.runtime.Build;
import cortado.system.Terminal;
import java.io.IOException;
import java.nio.charset.Charset;
import sun.nio.cs.UTF_8;

@Patch
public final class JdkConsoleImplPatch {
    @Alias
    @Before(25)
    private JdkConsoleImplPatch(Charset charset) {}

    @Alias
    @Since(25)
    private JdkConsoleImplPatch(Charset input, Charset output) {}

    public static JdkConsole inUtf8() {
        Charset utf8 = UTF_8.INSTANCE;
        Object console = Build.JAVA_RELEASE < 25 ? new JdkConsoleImplPatch(utf8) : new JdkConsoleImplPatch(utf8, utf8);
        return (JdkConsole) console;
    }

    @Replace
    private static boolean echo(boolean on) throws IOException {
        return Terminal.setEcho(0, on);
    }
}
