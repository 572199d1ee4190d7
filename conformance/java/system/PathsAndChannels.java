// java.nio.file and file channels: options, attributes, copies, mappings, locks, transfers, stores and watching.
// stress: no
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.*;

import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.util.*;
import java.util.concurrent.TimeUnit;

public class PathsAndChannels {
    interface Action { Object run() throws Exception; }

    static final long FAR = 0x1_0001_1003L;

    /** QEMU before 8.1 drops the high bits of a mapping's offset. */
    static final long MAPPED = 0x9001_1003L;

    static Path root;

    static void show(String name, Action action) {
        Object outcome;
        try { outcome = action.run(); } catch (Exception e) { outcome = e; }
        System.out.println(name + ": " + String.valueOf(outcome).replace(root.toString(), "ROOT"));
    }

    static ByteBuffer bytes(String text) { return ByteBuffer.wrap(text.getBytes()); }

    static void streams(Path text, Path link) throws IOException {
        Files.writeString(text, "one\n");
        Files.writeString(text, "two\n", APPEND, SYNC);
        Files.writeString(text, "O", WRITE);
        show("lines", () -> { try (var lines = Files.lines(link)) { return lines.toList(); } });
        InputStream in = Files.newInputStream(text);
        show("skip", () -> List.of(in.skip(5), in.read(), in.available(), in.skip(99), in.skip(-99), in.read()));
        in.close();
        show("closed", in::read);
        show("exclusive", () -> Files.newOutputStream(text, CREATE_NEW));
        show("wrong option", () -> Files.newInputStream(text, APPEND));
        show("no following", () -> Files.newInputStream(link, NOFOLLOW_LINKS));
        show("directory", () -> Files.readAllBytes(root));
        show("not a link", () -> Files.readSymbolicLink(text));
        show("real", link::toRealPath);
        show("real under a file", text.resolve("..")::toRealPath);
        show("deleted on close", () -> {
            Files.newOutputStream(root.resolve("brief"), CREATE, DELETE_ON_CLOSE).close();
            return Files.notExists(root.resolve("brief"));
        });
    }

    static void attributes(Path text, Path link) throws IOException {
        FileTime late = FileTime.from(2_300_000_000_123_456_789L, TimeUnit.NANOSECONDS);
        Files.getFileAttributeView(text, BasicFileAttributeView.class).setTimes(late, FileTime.fromMillis(1500), null);
        Files.getFileAttributeView(link, BasicFileAttributeView.class, NOFOLLOW_LINKS).setTimes(FileTime.fromMillis(7), null, null);
        Files.createLink(root.resolve("hard"), text);
        Files.setAttribute(text, "unix:mode", 0604);
        Files.setOwner(text, Files.getOwner(root));
        show("unix", () -> new TreeMap<>(Files.readAttributes(text, "unix:mode,nlink,size,uid,gid,owner,group,dev,lastModifiedTime,lastAccessTime")));
        show("link", () -> Files.getLastModifiedTime(link, NOFOLLOW_LINKS).toMillis());
        show("device", () -> new TreeMap<>(Files.readAttributes(Path.of("/dev/null"), "unix:rdev,ino,isOther")));
        show("users", () -> root.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("root").hashCode());
        show("no such group", () -> root.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByGroupName("no group"));
        show("extended", () -> {
            Files.setAttribute(text, "user:colour", "red".getBytes());
            return new String((byte[]) Files.getAttribute(text, "user:colour"));
        });
        Path copy = Files.copy(text, root.resolve("copy"), StandardCopyOption.COPY_ATTRIBUTES);
        show("copy", () -> Files.getAttribute(copy, "unix:mode") + " " + Files.getLastModifiedTime(copy).toMillis());
        show("store", () -> { FileStore store = Files.getFileStore(root); return List.of(store, store.type(), store.getTotalSpace()); });
        show("not empty", () -> { Files.delete(root); return null; });
    }

    static void channels(Path text) throws Exception {
        Path big = root.resolve("big");
        try (FileChannel channel = FileChannel.open(big, CREATE, READ, WRITE); FileChannel other = FileChannel.open(big, WRITE)) {
            ByteBuffer first = ByteBuffer.allocate(3), second = ByteBuffer.allocateDirect(9);
            show("gather", () -> channel.write(new ByteBuffer[] {bytes("ab"), bytes("cde")}) + " " + channel.position());
            show("scatter", () -> channel.position(1).read(new ByteBuffer[] {first, second}) + " " + (char) second.get(0));
            show("far", () -> List.of(channel.write(bytes("wxyz"), FAR), channel.size(), channel.read(first.clear(), FAR + 1), first.get(0)));
            channel.write(bytes("wxyz"), MAPPED);
            MappedByteBuffer shared = channel.map(FileChannel.MapMode.READ_WRITE, MAPPED, 6);
            shared.put(1, (byte) 'X').put(5, (byte) '!');
            channel.map(FileChannel.MapMode.PRIVATE, MAPPED, 4).put(0, (byte) '?');
            show("mapped", () -> List.of(shared.force().load().isLoaded(), channel.read(first.clear(), MAPPED), new String(first.array())));
            show("read-only mapping", () -> channel.map(FileChannel.MapMode.READ_ONLY, 0, 5).put((byte) 0));
            try (FileChannel out = FileChannel.open(text, WRITE, TRUNCATE_EXISTING)) {
                show("transfer", () -> channel.transferTo(FAR, 99, out) + " " + out.transferFrom(channel.position(MAPPED), 4, 6));
            }
            show("transferred", () -> Files.readString(text).replace('\0', '.'));
            try (FileLock lock = channel.lock(FAR, 2, false)) {
                show("the kernel's lock", () -> Files.readString(Path.of("/proc/locks"))
                        .contains(":" + Files.getAttribute(big, "unix:ino") + " " + lock.position() + " " + (FAR + 1)));
                show("overlap", () -> other.tryLock(FAR + 1, 5, false));
            }
            channel.force(false);
            show("truncate", () -> channel.truncate(FAR - 1).size());
            Thread.currentThread().interrupt();
            show("interrupted", channel::size);
            Thread.interrupted();
        }
    }

    static void watch() throws Exception {
        try (WatchService watcher = root.getFileSystem().newWatchService()) {
            root.register(watcher, StandardWatchEventKinds.ENTRY_CREATE);
            Files.createDirectory(root.resolve("watched"));
            for (WatchEvent<?> event : watcher.take().pollEvents()) show(event.kind().name(), event::context);
        }
    }

    public static void main(String[] args) throws Exception {
        root = Files.createTempDirectory("paths").toRealPath();
        Path text = root.resolve("text"), link = Files.createSymbolicLink(root.resolve("link"), text.getFileName());
        streams(text, link);
        attributes(text, link);
        channels(text);
        watch();
        try (SecureDirectoryStream<Path> entries = (SecureDirectoryStream<Path>) Files.newDirectoryStream(root)) {
            entries.move(Path.of("copy"), entries, Path.of("moved"));
            entries.deleteDirectory(Path.of("watched"));
            Set<Path> names = new TreeSet<>();
            for (Path entry : entries) names.add(entry.getFileName());
            show("entries", () -> names);
            for (Path name : names) entries.deleteFile(name);
        }
        Files.delete(root);
    }
}
