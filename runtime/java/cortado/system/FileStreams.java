package cortado.system;

import cortado.runtime.Memory;
import java.io.FileDescriptor;
import java.io.FileDescriptorPatch;
import java.io.FileNotFoundException;
import java.io.IOException;

/** Reads and writes files by the rules of {@code java.io}'s streams. */
public final class FileStreams {
    private FileStreams() {}

    public static void open(FileDescriptor file, String path, int flags) throws FileNotFoundException {
        int descriptor = Descriptors.open(path, flags);
        // The kernel itself refuses a directory only for writing.
        if (descriptor >= 0 && flags == Descriptors.O_RDONLY && FileStatus.of(descriptor).is(FileStatus.DIRECTORY)) {
            Descriptors.close(descriptor);
            descriptor = -Errno.EISDIR;
        }
        if (descriptor < 0) {
            throw new FileNotFoundException(path + " (" + Errno.message(descriptor) + ")");
        }
        FileDescriptorPatch.setNumber(file, descriptor);
    }

    /** The number of a descriptor that is still open. */
    public static int numberOf(FileDescriptor file) throws IOException {
        int descriptor = FileDescriptorPatch.numberOf(file);
        if (descriptor < 0) {
            throw new IOException("Stream Closed");
        }
        return descriptor;
    }

    public static int read(FileDescriptor file) throws IOException {
        byte[] one = new byte[1];
        return read(file, one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    public static int read(FileDescriptor file, byte[] bytes, int offset, int count) throws IOException {
        if (isEmpty(bytes, offset, count)) {
            return 0;
        }
        int read = (int) finish(file, Descriptors.read(numberOf(file), bytes, offset, count));
        return read == 0 ? -1 : read;
    }

    public static void write(FileDescriptor file, int value) throws IOException {
        write(file, new byte[] {(byte) value}, 0, 1);
    }

    public static void write(FileDescriptor file, byte[] bytes, int offset, int count) throws IOException {
        if (!isEmpty(bytes, offset, count)) {
            finish(file, Descriptors.writeFully(numberOf(file), bytes, offset, count));
        }
    }

    public static int available(FileDescriptor file) throws IOException {
        return (int) finish(file, Descriptors.available(numberOf(file)));
    }

    public static long seek(FileDescriptor file, long offset, int whence) throws IOException {
        return finish(file, Descriptors.seek(numberOf(file), offset, whence));
    }

    public static long position(FileDescriptor file) throws IOException {
        return seek(file, 0, Descriptors.SEEK_CUR);
    }

    public static long size(FileDescriptor file) throws IOException {
        return finish(file, Descriptors.size(numberOf(file)));
    }

    /** Checks the result of a call on a file. Until then the file must stay reachable, or it might be closed. */
    public static long finish(FileDescriptor file, long result) throws IOException {
        Memory.keepAlive(file);
        return Errno.check(result);
    }

    private static boolean isEmpty(byte[] bytes, int offset, int count) {
        if (count > bytes.length - offset || (offset | count) < 0) {
            throw new IndexOutOfBoundsException();
        }
        return count == 0;
    }
}
