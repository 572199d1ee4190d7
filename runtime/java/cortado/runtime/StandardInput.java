package cortado.runtime;

import cortado.system.Descriptors;
import java.io.IOException;
import java.io.InputStream;

/** The stream under {@code System.in}. */
public final class StandardInput extends InputStream {
    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int count) throws IOException {
        if ((offset | count) < 0 || count > bytes.length - offset) {
            throw new IndexOutOfBoundsException();
        }
        if (count == 0) {
            return 0;
        }
        int result = Platform.read(0, bytes, offset, count);
        if (result < 0) {
            throw new IOException("cannot read: error " + -result);
        }
        return result == 0 ? -1 : result;
    }

    @Override
    public int available() {
        return Math.max(Descriptors.available(0), 0);
    }

    @Override
    public void close() {
        Descriptors.release(0);
    }
}
