package cortado.runtime.jni;

import cortado.annotation.JniFunction;
import cortado.runtime.Address;
import cortado.runtime.NativeMemory;

/** JNI's functions for strings. C always gets a copy, since most strings are stored as Latin-1. */
final class StringFunctions {
    private StringFunctions() {}

    @JniFunction(163)
    static String newString(Address units, int length) {
        char[] chars = new char[length];
        ArrayFunctions.setArrayRegion(chars, 0, length, units);
        return new String(chars);
    }

    @JniFunction(164)
    static int getStringLength(String text) {
        return text.length();
    }

    /** Also the critical form. */
    @JniFunction({165, 224})
    static Address getStringChars(String text, Address isCopy) {
        long bytes = (long) text.length() * Character.BYTES;
        Address copy = Jni.allocate(bytes + Character.BYTES);
        getStringRegion(text, 0, text.length(), copy);
        copy.plus(Address.of(bytes)).storeChar(0, '\0');
        Jni.tell(isCopy, true);
        return copy;
    }

    /** For each kind of copy. */
    @JniFunction({166, 170, 225})
    static void releaseStringChars(Address text, Address copy) {
        if (!copy.isZero()) {
            NativeMemory.free(copy);
        }
    }

    @JniFunction(167)
    static String newStringUtf(Address bytes) {
        return ModifiedUtf8.decode(bytes);
    }

    @JniFunction(168)
    static int getStringUtfLength(String text) {
        return (int) Math.min(ModifiedUtf8.length(text), Integer.MAX_VALUE);
    }

    @JniFunction(235)
    static long getStringUtfLengthAsLong(String text) {
        return ModifiedUtf8.length(text);
    }

    @JniFunction(169)
    static Address getStringUtfChars(String text, Address isCopy) {
        Address copy = Jni.allocate(ModifiedUtf8.length(text) + 1);
        ModifiedUtf8.encode(text, 0, text.length(), copy);
        Jni.tell(isCopy, true);
        return copy;
    }

    @JniFunction(220)
    static void getStringRegion(String text, int start, int count, Address to) {
        checkRegion(text, start, count);
        for (int i = start; i < start + count; i++, to = to.plus(Character.BYTES)) {
            to.storeChar(0, text.charAt(i));
        }
    }

    @JniFunction(221)
    static void getStringUtfRegion(String text, int start, int count, Address to) {
        checkRegion(text, start, count);
        if (!to.isZero()) {
            ModifiedUtf8.encode(text, start, start + count, to);
        }
    }

    private static void checkRegion(String text, int start, int count) {
        if (start < 0 || count < 0 || start > text.length() - count) {
            throw new StringIndexOutOfBoundsException();
        }
    }
}
