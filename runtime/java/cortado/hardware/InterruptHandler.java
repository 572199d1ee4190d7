package cortado.hardware;

/**
 * What runs when a device interrupts, with all interrupts masked. It must make the device stop asking.
 *
 * <p>It is a build error if a handler, or anything that it calls, can allocate, take a monitor or wait. An exception
 * in one ends the program. It shares data with threads through {@code volatile} fields, atomics and critical
 * sections, and wakes one with {@link java.util.concurrent.locks.LockSupport#unpark}.
 */
@FunctionalInterface
public interface InterruptHandler {
    void handle();
}
