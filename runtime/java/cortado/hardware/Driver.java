package cortado.hardware;

/**
 * Runs a device that the runtime needs. A section of the board's file names the class.
 *
 * <p>Its constructor has no parameters, and runs while the program is built: it may read {@link Settings}, but not
 * touch the device. Its other methods run where no collection or exception is possible. They have no null, bounds or
 * division checks, and it is a build error if they allocate, throw, or call anything but drivers, {@link Register}
 * and {@link Port}.
 */
public interface Driver {
    /** Readies the device, soon after reset. */
    default void start() {}
}
