package cortado.runtime;

import cortado.system.Descriptors;
import java.io.IOException;
import java.io.OutputStream;

/** The unbuffered stream under {@code System.out} or {@code System.err}. */
public final class StandardOutput extends OutputStream {
    private final int descriptor;

    public StandardOutput(int descriptor) {
        this.descriptor = descriptor;
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int count) throws IOException {
        if ((offset | count) < 0 || count > bytes.length - offset) {
            throw new IndexOutOfBoundsException();
        }
        int error = send(bytes, offset, count);
        if (error != 0) {
            throw new IOException("cannot write: error " + error);
        }
    }

    /** Writes all of a range, which is not checked. It neither changes nor keeps the array. Gives an error number or 0. */
    public int send(byte[] bytes, int offset, int count) {
        while (count > 0) {
            int written = Platform.write(descriptor, bytes, offset, count);
            if (written < 0) {
                return -written;
            }
            offset += written;
            count -= written;
        }
        return 0;
    }

    @Override
    public void close() {
        Descriptors.release(descriptor);
    }
}
