package cortado.library;

import cortado.library.zlib.Decompressor;
import cortado.library.zlib.Span;
import cortado.runtime.Build;
import java.util.zip.DataFormatException;

/** A table of the library that is read seldom. It is made at build time, and deflated unless speed comes first. */
public final class Packed {
    /** Firmware has more ROM to spare than RAM. */
    private static final boolean DEFLATES = !Build.FOR_SPEED && !Build.IN_FIRMWARE;

    private final byte[] stored;
    private final int length;

    public Packed(byte[] bytes) {
        stored = DEFLATES ? Build.deflate(bytes) : bytes;
        length = bytes.length;
    }

    /** The array must not be changed. No initialiser that calls this runs at build time, where it would undo the saving. */
    public byte[] unpack() {
        Catalogue.requireRunTime();
        if (!DEFLATES) {
            return stored;
        }
        byte[] bytes = new byte[length];
        try {
            new Decompressor(false).run(Span.of(stored, 0, stored.length), Span.of(bytes, 0, length));
        } catch (DataFormatException impossible) {
            throw new InternalError(impossible);
        }
        return bytes;
    }
}
