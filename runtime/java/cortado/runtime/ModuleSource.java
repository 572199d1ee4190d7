package cortado.runtime;

import cortado.annotation.Uninterruptible;
import cortado.modules.ModuleError;

/** A place that may hold a module: a file on Linux, or a record in a board's flash. Nothing in it is trusted yet. */
abstract class ModuleSource {
    static final String DAMAGED = "is damaged, or is for another CPU";

    /** Every one that there is now. They take memory only while the loader looks at them. */
    static native ModuleSource[] all();

    /** Gives back the RAM of a module that is not in the list of {@link Images}. */
    @Uninterruptible
    static native void free(Address state);

    /** The image, of which only the head has been checked. It stays there until {@link #close}. */
    abstract Address open();

    /** Checks all of the open image, makes it able to run, and gives it a zeroed state that has only its address. */
    abstract Address install();

    abstract void close();

    /** What messages call it. */
    abstract String describe();

    final ModuleError refusal(String fault) {
        return new ModuleError(Texts.join(describe(), " ", fault));
    }

    final void require(String fault) {
        if (fault != null) {
            throw refusal(fault);
        }
    }
}
