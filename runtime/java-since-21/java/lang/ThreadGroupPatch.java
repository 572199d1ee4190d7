package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class ThreadGroupPatch {
    @Alias private ThreadGroupPatch parent;
    @Alias private String name;

    /** Makes a root of all groups. */
    @Alias
    private ThreadGroupPatch() {}

    /** The JDK's other constructors make a weak reference, which every program would then pay for. */
    static ThreadGroup makeMain() {
        ThreadGroupPatch main = new ThreadGroupPatch();
        main.parent = new ThreadGroupPatch();
        main.name = "main";
        main.parent.synchronizedAddStrong(main);
        return (ThreadGroup) (Object) main;
    }

    @Alias
    private native void synchronizedAddStrong(ThreadGroupPatch group);

    @Replace
    public void uncaughtException(Thread thread, Throwable exception) {
        if (parent != null) {
            parent.uncaughtException(thread, exception);
        } else {
            TracePrinter.reportUncaught(thread, exception);
        }
    }
}
