package cortado.modules;

/** A module is missing or damaged, or does not fit this program. None of its code has run. */
public final class ModuleError extends LinkageError {
    private static final long serialVersionUID = 1;

    /** An error with this message. */
    public ModuleError(String message) {
        super(message);
    }
}
