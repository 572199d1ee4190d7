package java.io;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.system.Descriptors;
import cortado.system.FileStatus;
import cortado.system.FileStreams;

@Patch(replacesInitializer = true)
final class FileInputStreamPatch {
    @Alias private FileDescriptor fd;

    @Replace
    private void open0(String path) throws FileNotFoundException {
        FileStreams.open(fd, path, Descriptors.O_RDONLY);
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
    private long length0() throws IOException {
        return FileStreams.size(fd);
    }

    /** It only serves to guess how much is left, so a pipe may be at 0. */
    @Replace
    private long position0() throws IOException {
        return Math.max(Descriptors.position(FileStreams.numberOf(fd)), 0);
    }

    @Replace
    private long skip0(long count) throws IOException {
        long before = FileStreams.position(fd);
        return FileStreams.seek(fd, count, Descriptors.SEEK_CUR) - before;
    }

    @Replace
    private int available0() throws IOException {
        return FileStreams.available(fd);
    }

    @Replace
    @Since(25)
    private boolean isRegularFile0(FileDescriptor file) {
        return FileStatus.of(FileDescriptorPatch.numberOf(file)).is(FileStatus.REGULAR);
    }

    /** Keeps {@code Formatter} out of programs that call {@code readAllBytes}. */
    @Redirect("java.lang.String.format")
    private static String tooLarge(String format, Object[] pathAndSizes) {
        return "Required array size too large for " + (String) pathAndSizes[0];
    }
}
