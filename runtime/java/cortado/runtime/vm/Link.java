package cortado.runtime.vm;

import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.runtime.ClassState;
import cortado.runtime.Classes;
import cortado.runtime.Metadata;

/** What an instruction's symbolic reference has been resolved to. */
public abstract class Link {
    /** The class that a use must first initialise, until that is done. */
    public volatile Class<?> pending;

    /** Which of the instructions that name one constant it serves. */
    int key;

    Link next;

    /** Does what the instruction does, to the operands from {@code base} on. */
    abstract void run(Stack stack, int base);

    final void mustInitialize(Class<?> type) {
        boolean isDone = type.loaded != null ? type.loaded.isInitialized()
                : Metadata.ofCompiled(type, Metadata.INITIALIZER) == 0;
        pending = isDone ? null : type;
    }

    @Inline
    @NoStackCheck
    public final void prepare() {
        if (pending != null) {
            initialize();
        }
    }

    /** If the class has been initialised meanwhile, this takes no stack to speak of. */
    @NoStackCheck
    private void initialize() {
        Class<?> type = pending;
        if (type == null) {
            return;
        }
        if (type.loaded == null || !type.loaded.isInitialized()) {
            Classes.initialize(type);
        }
        // The initialiser may still be running in this thread, and then others must wait.
        if (type.loaded == null ? !ClassState.isInCompiledInitializer() : type.loaded.isInitialized()) {
            pending = null;
        }
    }
}
