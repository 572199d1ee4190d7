package cortado.hardware;

import cortado.annotation.Inline;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.Cpu;
import cortado.runtime.Fences;

/**
 * A device's register in the address space. Each read or write is one instruction of that width, and is never left
 * out, merged, or moved past another.
 *
 * <p>An address must be a multiple of the width, and the bytes are in the CPU's order. An instance has 32 bits. One
 * in a {@code static final} field takes no memory.
 */
@Uninterruptible
public final class Register {
    private final long address;

    public Register(long address) {
        this.address = address;
    }

    @Inline
    public int get() {
        return read32(address);
    }

    @Inline
    public void set(int value) {
        write32(address, value);
    }

    /** A read and then a write. An interrupt can come between them. */
    @Inline
    public void setBits(int mask) {
        set(get() | mask);
    }

    /** A read and then a write. An interrupt can come between them. */
    @Inline
    public void clearBits(int mask) {
        set(get() & ~mask);
    }

    /** From 0 to 255. */
    @Inline
    public static int read8(long address) {
        return Address.of(address).loadVolatileByte(0) & 0xff;
    }

    /** From 0 to 65,535. */
    @Inline
    public static int read16(long address) {
        return Address.of(address).loadVolatileChar(0);
    }

    @Inline
    public static int read32(long address) {
        return Address.of(address).loadVolatileInt(0);
    }

    @Inline
    public static void write8(long address, int value) {
        Address.of(address).storeVolatileByte(0, (byte) value);
    }

    @Inline
    public static void write16(long address, int value) {
        Address.of(address).storeVolatileChar(0, (char) value);
    }

    @Inline
    public static void write32(long address, int value) {
        Address.of(address).storeVolatileInt(0, value);
    }

    /** Makes the CPU finish all earlier accesses before any later one, as before starting a transfer by DMA. */
    @Inline
    public static void fence() {
        if (Build.BARE_METAL) {
            Cpu.deviceFence();
        } else {
            Fences.full();
        }
    }
}
