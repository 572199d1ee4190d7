package cortado.runtime;

import cortado.annotation.Has;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** Every block comes straight from {@link Ram}, and starts with its size. */
@Patch
@Uninterruptible
final class NativeMemoryOnBoardPatch {
    private NativeMemoryOnBoardPatch() {}

    @Has("native-memory")
    static native boolean isUsed();

    @Replace
    @Needs("native-memory")
    public static Address allocate(Address bytes) {
        Address size = bytes.plus(NativeMemory.HEADER);
        Address block = size.isBelow(bytes) ? Address.zero() : Ram.take(size);
        if (block.isZero()) {
            return block;
        }
        block.storeWord(0, size);
        return block.plus(NativeMemory.HEADER);
    }

    @Replace
    public static void free(Address memory) {
        Address block = memory.minus(NativeMemory.HEADER);
        Ram.give(block, block.loadWord(0));
    }
}
