package cortado.library.zlib;

import java.util.zip.Adler32;

final class Checksums {
    private Checksums() {}

    /** The number by which a stream names a dictionary. The span stays as it is. */
    static int ofDictionary(Span dictionary) {
        byte[] bytes = new byte[dictionary.remaining()];
        dictionary.read(bytes, 0, bytes.length);
        dictionary.skip(-bytes.length);
        Adler32 sum = new Adler32();
        sum.update(bytes, 0, bytes.length);
        return (int) sum.getValue();
    }
}
