package sun.nio.fs;

import cortado.system.Descriptors;
import cortado.system.Errno;
import cortado.system.FileStreams;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.ClosedChannelException;
import java.nio.file.OpenOption;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import jdk.internal.access.SharedSecrets;
import sun.nio.fs.UnixChannelFactory.Flags;

/** The streams of {@code Files.newInputStream} and {@code Files.newOutputStream}. */
final class PathStreams {
    private PathStreams() {}

    static InputStream openForReading(UnixPath path, OpenOption[] options) throws IOException {
        Flags flags = Flags.toFlags(new Options(options));
        if (flags.append || flags.write) {
            throw new UnsupportedOperationException(flags.append ? "'APPEND' not allowed" : "'WRITE' not allowed");
        }
        flags.read = true;
        return new Input(open(path, flags));
    }

    static OutputStream openForWriting(UnixPath path, OpenOption[] options) throws IOException {
        Flags flags = Flags.toFlags(new Options(options));
        if (flags.read) {
            throw new IllegalArgumentException("READ not allowed");
        }
        if (flags.append && flags.truncateExisting) {
            throw new IllegalArgumentException("APPEND + TRUNCATE_EXISTING not allowed");
        }
        flags.write = true;
        flags.create |= options.length == 0;
        flags.truncateExisting |= options.length == 0;
        return new Output(open(path, flags));
    }

    private static FileDescriptor open(UnixPath path, Flags flags) throws IOException {
        // Arrays are not aligned as direct transfers need.
        flags.direct = false;
        try {
            FileDescriptor file = UnixChannelFactoryPatch.openPath(path, flags);
            SharedSecrets.getJavaIOFileDescriptorAccess().registerCleanup(file);
            return file;
        } catch (UnixException failure) {
            throw failure.asIOException(path);
        }
    }

    private static FileDescriptor stillOpen(FileDescriptor file) throws ClosedChannelException {
        if (!file.valid()) {
            throw new ClosedChannelException();
        }
        return file;
    }

    private static final class Input extends InputStream {
        private final FileDescriptor file;

        Input(FileDescriptor file) {
            this.file = file;
        }

        @Override
        public int read() throws IOException {
            return FileStreams.read(stillOpen(file));
        }

        @Override
        public int read(byte[] bytes, int offset, int count) throws IOException {
            return FileStreams.read(count == 0 ? file : stillOpen(file), bytes, offset, count);
        }

        @Override
        public int available() throws IOException {
            return FileStreams.available(stillOpen(file));
        }

        /** Stays between the ends of the file. */
        @Override
        public synchronized long skip(long count) throws IOException {
            long position = Descriptors.position(FileStreams.numberOf(stillOpen(file)));
            if (position == -Errno.ESPIPE) {
                return super.skip(count);
            }
            long left = Math.max(FileStreams.size(file) - Errno.check(position), 0);
            return FileStreams.seek(file, Math.max(Math.min(count, left), -position), Descriptors.SEEK_CUR) - position;
        }

        @Override
        public void close() throws IOException {
            SharedSecrets.getJavaIOFileDescriptorAccess().close(file);
        }
    }

    private static final class Output extends OutputStream {
        private final FileDescriptor file;

        Output(FileDescriptor file) {
            this.file = file;
        }

        @Override
        public void write(int value) throws IOException {
            FileStreams.write(stillOpen(file), value);
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int count) throws IOException {
            FileStreams.write(count == 0 ? file : stillOpen(file), bytes, offset, count);
        }

        @Override
        public void close() throws IOException {
            SharedSecrets.getJavaIOFileDescriptorAccess().close(file);
        }
    }

    /** The JDK reads options from a set, and repeats do no harm. This one needs no hash table. */
    private static final class Options extends AbstractSet<OpenOption> {
        private final List<OpenOption> options;

        Options(OpenOption[] options) {
            this.options = Arrays.asList(options);
        }

        @Override
        public Iterator<OpenOption> iterator() {
            return options.iterator();
        }

        @Override
        public int size() {
            return options.size();
        }
    }
}
