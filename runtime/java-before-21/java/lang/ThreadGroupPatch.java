package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class ThreadGroupPatch {
    @Alias private ThreadGroup parent;

    /** Makes the root of all groups. */
    @Alias
    ThreadGroupPatch() {}

    @Replace
    public void uncaughtException(Thread thread, Throwable exception) {
        if (parent != null) {
            parent.uncaughtException(thread, exception);
        } else {
            TracePrinter.reportUncaught(thread, exception);
        }
    }
}
