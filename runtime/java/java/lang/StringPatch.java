package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Build;
import cortado.runtime.InternedStrings;
import cortado.runtime.Parts;
import cortado.runtime.Texts;

@Patch
public final class StringPatch {
    private static final byte ONE_BYTE_CODER = 0;

    @Alias public byte[] value;
    @Alias private byte coder;

    @Alias
    StringPatch(byte[] value, byte coder) {}

    /** A string that takes over an array of Latin-1. */
    public static String ofLatin1(byte[] units) {
        return (String) (Object) new StringPatch(units, ONE_BYTE_CODER);
    }

    /** Whether {@link #value} has one byte for each character. */
    @Uninterruptible
    public boolean isCompact() {
        return coder == ONE_BYTE_CODER;
    }

    @Replace
    public String intern() {
        return InternedStrings.intern((String) (Object) this);
    }

    @Replace
    public StringPatch concat(StringPatch other) {
        if (other.value.length == 0) {
            return this;
        }
        if (coder != other.coder) {
            // Where any object may have any class, the JDK's way would keep every toString.
            return (StringPatch) (Object) (Parts.open() || Build.LOADS_CLASSES
                    ? new StringBuilder((String) (Object) this).append((String) (Object) other).toString()
                    : StringConcatHelper.simpleConcat(this, other));
        }
        return new StringPatch(Texts.join(value, other.value), coder);
    }
}
