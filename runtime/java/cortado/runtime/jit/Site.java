package cortado.runtime.jit;

/** A call in the code. */
final class Site {
    final Position position;

    /** The slots that hold references during it. */
    final long references;

    /** Where an exception goes; null if it leaves the method. */
    final Label landingPad;

    int returnOffset;
    Site next;

    Site(Position position, long references, Label landingPad) {
        this.position = position;
        this.references = references;
        this.landingPad = landingPad;
    }
}
