import cortado.c.CFunction;
import cortado.c.Pointer;

/** The kernel's queues and semaphores. Its usual names for them are macros, so these bind to the functions behind those. */
final class FreeRtos {
    private static final int FOR_EVER = -1;
    private static final int TO_BACK = 0;

    private FreeRtos() {}

    /** Collections go on while the thread waits. They leave the array where it is, since the kernel has its address. */
    static int receive(Pointer queue) {
        int[] item = new int[1];
        while (xQueueReceive(queue, item, FOR_EVER) == 0) {}
        return item[0];
    }

    static void give(Pointer semaphore) {
        xQueueGenericSend(semaphore, null, 0, TO_BACK);
    }

    @CFunction
    private static native int xQueueReceive(Pointer queue, int[] item, int ticks);

    @CFunction
    private static native int xQueueGenericSend(Pointer queue, int[] item, int ticks, int position);
}
