package cortado.runtime;

import cortado.annotation.AddressOf;
import cortado.annotation.Export;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/**
 * From reset to the main thread.
 *
 * <pre>
 * RAM   | .data .bss | free, for the heap and other threads | context | main stack | stack for traps |
 * </pre>
 */
@Patch
final class StartupOnBoardPatch {
    private static final long[] SPARE_RAM = BoardFile.spareRam();

    private StartupOnBoardPatch() {}

    /** It runs at the end of RAM, and so within the two stacks. No variable has its value yet. */
    @Replace
    @Export("cortado_main")
    @Uninterruptible
    static void enter(Address unused) {
        Address image = dataImage();
        for (Address word = dataStart(); word.isBelow(zeroedEnd()); word = word.plus(4), image = image.plus(4)) {
            word.storeVolatileInt(0, word.isBelow(dataEnd()) ? image.loadVolatileInt(0) : 0);
        }
        Board.CONSOLE.start();
        if (Board.POWER != null) {
            Board.POWER.start();
        }
        Traps.start(ramEnd());
        Ram.begin(Parts.modules() ? FlashModule.placeSlots() : zeroedEnd(), ramEnd().minus(Traps.stackBytes()));
        Address frames = Address.of(Stacks.MAIN_BYTES);
        Address stack = Ram.take(StacksOnBoardPatch.bytesFor(frames));
        Address context = Ram.take(Address.of(Parts.threads() ? Threads.CONTEXT_BYTES : ThreadContext.BYTES));
        if (stack.isZero() || context.isZero()) {
            Platform.fatal("no room for the stack\n");
        }
        StacksOnBoardPatch.divide(context, stack, frames);
        for (int i = 0; i < SPARE_RAM.length; i += 2) {
            Ram.give(Address.of(SPARE_RAM[i]), Address.of(SPARE_RAM[i + 1] - SPARE_RAM[i]));
        }
        Cpu.CHOSEN.install(context);
        if (Parts.threads()) {
            Scheduler.add(context);
        }
        Startup.launch(context);
    }

    @AddressOf("cortado_data_image")
    private static native Address dataImage();

    @AddressOf("cortado_data_start")
    private static native Address dataStart();

    @AddressOf("cortado_data_end")
    private static native Address dataEnd();

    @AddressOf("cortado_bss_end")
    private static native Address zeroedEnd();

    @AddressOf("cortado_ram_end")
    private static native Address ramEnd();
}
