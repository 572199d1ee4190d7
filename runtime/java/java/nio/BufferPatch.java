package java.nio;

import cortado.annotation.Alias;
import cortado.annotation.Patch;

@Patch
public final class BufferPatch {
    /** The offset of the first element in {@link #base}, or its address if that is null. */
    @Alias public long address;

    private BufferPatch() {}

    @Alias
    public native Object base();
}
