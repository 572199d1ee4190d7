package java.io;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.Descriptors;
import cortado.system.FileStreams;

@Patch
final class RandomAccessFilePatch {
    // The JDK's own bits for the mode.
    private static final int WRITABLE = 2;
    private static final int SYNCHRONOUS = 4;
    private static final int SYNCHRONOUS_DATA = 8;

    @Alias private FileDescriptor fd;

    @Replace
    private static void initIDs() {}

    @Replace
    private void open0(String path, int mode) throws FileNotFoundException {
        int flags = (mode & WRITABLE) != 0 ? Descriptors.O_RDWR | Descriptors.O_CREAT : Descriptors.O_RDONLY;
        flags |= (mode & SYNCHRONOUS) != 0 ? Descriptors.O_SYNC : 0;
        flags |= (mode & SYNCHRONOUS_DATA) != 0 ? Descriptors.O_DSYNC : 0;
        FileStreams.open(fd, path, flags);
    }

    @Replace
    private int read0() throws IOException {
        return FileStreams.read(fd);
    }

    @Replace
    private int readBytes(byte[] bytes, int offset, int count) throws IOException {
        return FileStreams.read(fd, bytes, offset, count);
    }

    @Replace
    private void write0(int value) throws IOException {
        FileStreams.write(fd, value);
    }

    @Replace
    private void writeBytes(byte[] bytes, int offset, int count) throws IOException {
        FileStreams.write(fd, bytes, offset, count);
    }

    @Replace
    public long getFilePointer() throws IOException {
        return FileStreams.position(fd);
    }

    @Replace
    private void seek0(long position) throws IOException {
        FileStreams.seek(fd, position, Descriptors.SEEK_SET);
    }

    @Replace
    public long length() throws IOException {
        return FileStreams.size(fd);
    }

    @Replace
    public void setLength(long length) throws IOException {
        FileStreams.finish(fd, Descriptors.truncate(FileStreams.numberOf(fd), length));
        if (getFilePointer() > length) {
            seek0(length);
        }
    }
}
