package java.io;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.Descriptors;
import cortado.system.FileStreams;
import jdk.internal.access.SharedSecrets;

@Patch
final class FileOutputStreamPatch {
    @Alias private FileDescriptor fd;

    @Replace
    private static void initIDs() {}

    @Replace
    private void open0(String path, boolean append) throws FileNotFoundException {
        int flags = Descriptors.O_WRONLY | Descriptors.O_CREAT | (append ? Descriptors.O_APPEND : Descriptors.O_TRUNC);
        FileStreams.open(fd, path, flags);
        SharedSecrets.getJavaIOFileDescriptorAccess().setAppend(fd, append);
    }

    @Replace
    private void write(int value, boolean append) throws IOException {
        FileStreams.write(fd, value);
    }

    @Replace
    private void writeBytes(byte[] bytes, int offset, int count, boolean append) throws IOException {
        FileStreams.write(fd, bytes, offset, count);
    }
}
