package cortado.runtime;

import cortado.annotation.Inline;
import cortado.annotation.NoStackCheck;
import cortado.annotation.Uninterruptible;
import cortado.c.Pointer;
import cortado.system.CStrings;
import java.util.Arrays;

/** Converts what passes between Java and C. Some conventions leave junk above a value that is narrower than an int. */
final class CValues {
    private CValues() {}

    @Inline
    @Uninterruptible
    static boolean toBoolean(int bits) {
        return (bits & 0xff) != 0;
    }

    @Inline
    @Uninterruptible
    static byte toByte(int bits) {
        return (byte) bits;
    }

    @Inline
    @Uninterruptible
    static char toChar(int bits) {
        return (char) bits;
    }

    @Inline
    @Uninterruptible
    static short toShort(int bits) {
        return (short) bits;
    }

    @Inline
    @NoStackCheck
    static Pointer toPointer(Address word) {
        return Pointer.of(word.toLong());
    }

    static String toText(Address text) {
        return text.isZero() ? null : Utf8.decode(text);
    }

    /** The same while arrays are pinned, when nothing may be thrown. It holds an error instead. */
    @NoStackCheck
    static String tryText(Address text) {
        try {
            return Threads.current().heldException == null ? toText(text) : null;
        } catch (VirtualMachineError error) {
            Crossings.hold(error);
            return null;
        }
    }

    @Inline
    @NoStackCheck
    static Address ofPointer(Pointer pointer) {
        return pointer == null ? Address.zero() : Address.of(pointer.address());
    }

    /** The bytes of a C string; null for null. */
    static byte[] ofText(String text) {
        if (text == null) {
            return null;
        }
        byte[] bytes = CStrings.encode(text);
        return Arrays.copyOf(bytes, bytes.length + 1);
    }

    /** A C string that lasts until the thread's next one. */
    static Address lend(String text) {
        if (text == null) {
            return Address.zero();
        }
        byte[] bytes = ofText(text);
        Address copy = NativeMemory.allocate(Address.of(bytes.length));
        if (copy.isZero()) {
            throw new OutOfMemoryError("no native memory for a string");
        }
        Memory.copyOut(bytes, 0, copy, bytes.length);
        reclaim(ThreadContext.load(ThreadContext.SELF));
        ThreadContext.store(ThreadContext.LENT_TEXT, copy);
        return copy;
    }

    /** Frees the string that a thread has lent. */
    @Uninterruptible
    static void reclaim(Address context) {
        Address text = ThreadContext.get(context, ThreadContext.LENT_TEXT);
        if (!text.isZero()) {
            NativeMemory.free(text);
        }
    }
}
