package cortado.runtime;

import cortado.annotation.AddressOf;
import cortado.annotation.Uninterruptible;

/**
 * A module in the flash that follows the base, as {@code cortado pack} writes it.
 *
 * <pre>
 * a record   | magic | bytes of the image | their complement | address of its slot | image |
 * </pre>
 *
 * Its code finds its state through its <em>slot</em>, a word of RAM after the base's data. That is all the RAM that it
 * takes until it is loaded.
 */
final class FlashModule extends ModuleSource {
    private static final int MAGIC = 0x43524543;
    private static final int LENGTH = 4;
    private static final int COMPLEMENT = 8;
    private static final int SLOT = 12;
    private static final int IMAGE = 16;

    /** In the slot of a module that is not loaded, and is known to be intact. */
    private static final int CHECKED = 1;

    private final Address record;

    private FlashModule(Address record) {
        this.record = record;
    }

    /** Clears the slots, and gives their end. */
    @Uninterruptible
    static Address placeSlots() {
        Address slot = firstSlot();
        for (Address record = first(); isRecord(record, slot); record = next(record), slot = slot.plus(4)) {
            slot.storeInt(0, 0);
        }
        return slot;
    }

    static ModuleSource[] inFlash() {
        int count = 0;
        for (Address record = first(); isRecord(record, firstSlot().plus(4 * count)); record = next(record)) {
            count++;
        }
        ModuleSource[] modules = new ModuleSource[count];
        Address record = first();
        for (int i = 0; i < count; i++, record = next(record)) {
            modules[i] = new FlashModule(record);
        }
        return modules;
    }

    @Uninterruptible
    static void giveBack(Address state) {
        Address image = Images.imageOf(state);
        image.loadWord(SLOT - IMAGE).storeInt(0, CHECKED);
        Platform.release(state, Address.of(image.loadInt(ModuleImage.STATE_BYTES)));
    }

    @Override
    Address open() {
        require(ModuleImage.faultInHead(record.plus(IMAGE), record.loadInt(LENGTH)));
        return record.plus(IMAGE);
    }

    @Override
    Address install() {
        Address image = record.plus(IMAGE);
        Address slot = record.loadWord(SLOT);
        require(slot.loadInt(0) == CHECKED || ModuleImage.isIntact(image) ? null : DAMAGED);
        Address state = Platform.reserve(Address.of(image.loadInt(ModuleImage.STATE_BYTES)));
        if (state.isZero()) {
            throw new OutOfMemoryError("no room for a module");
        }
        state.storeWord(Images.IMAGE, image);
        slot.storeWord(0, state);
        return state;
    }

    @Override
    void close() {}

    @Override
    String describe() {
        return "the module at 0x".concat(Texts.hexadecimal(record.plus(IMAGE).toInt()));
    }

    @Uninterruptible
    private static boolean isRecord(Address record, Address slot) {
        return record.loadInt(0) == MAGIC && record.loadInt(LENGTH) == ~record.loadInt(COMPLEMENT) && record.loadWord(SLOT).is(slot);
    }

    @Uninterruptible
    private static Address first() {
        return romEnd().plus(IMAGE - 1).and(-IMAGE);
    }

    @Uninterruptible
    private static Address next(Address record) {
        return record.plus(IMAGE + record.loadInt(LENGTH));
    }

    @AddressOf("cortado_rom_end")
    private static native Address romEnd();

    @AddressOf("cortado_bss_end")
    private static native Address firstSlot();
}
