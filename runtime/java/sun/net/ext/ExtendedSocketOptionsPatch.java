package sun.net.ext;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Build;

@Patch
final class ExtendedSocketOptionsPatch {
    @Alias private static volatile ExtendedSocketOptions instance;

    /** The JDK loads the class that registers the options by name, which would put it off until run time. */
    @Replace
    public static ExtendedSocketOptions getInstance() {
        return Registered.OPTIONS;
    }

    private static final class Registered {
        static final ExtendedSocketOptions OPTIONS = Build.instantiate("jdk.net.ExtendedSocketOptions") != null
                ? instance : new ExtendedSocketOptions.NoExtendedSocketOptions();
    }
}
