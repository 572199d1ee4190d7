// java.io on files: the messages of errors, offsets past 4 GB, times past 2038, canonical paths and permissions.
import java.io.*;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;

public class StreamsAndFiles {
    interface Action { Object run() throws Exception; }

    static File root;

    static void show(String name, Action action) {
        Object outcome;
        try { outcome = action.run(); } catch (Exception e) { outcome = e; }
        System.out.println(name + ": " + String.valueOf(outcome).replace(root.getPath(), "ROOT"));
    }

    static File file(String name) { return new File(root, name); }

    static void streams() throws IOException {
        try (FileOutputStream out = new FileOutputStream(file("caf\u00e9"))) {
            out.write(200);
            out.write(new byte[] {1, 2, 3, 4}, 1, 2);
            show("write out of range", () -> { out.write(new byte[2], 1, 2); return null; });
        }
        try (FileOutputStream out = new FileOutputStream(file("caf\u00e9"), true)) { out.write(new byte[] {9, 8, 7}); }
        FileInputStream in = new FileInputStream(file("caf\u00e9"));
        show("read", () -> List.of(in.available(), in.read(), in.skip(2), in.available(), in.skip(-1)));
        show("rest", () -> Arrays.toString(in.readAllBytes()) + in.read() + " " + in.read(new byte[0]));
        show("past the end", () -> in.skip(10) + " " + in.available());
        in.close();
        show("closed", in::read);
        show("valid", in.getFD()::valid);
        show("directory", () -> new FileInputStream(root));
        show("directory for writing", () -> new FileOutputStream(root));
        show("missing", () -> new RandomAccessFile(file("none"), "r"));
        show("under a file", () -> new FileOutputStream(file("caf\u00e9/x")));
        show("long name", () -> new FileInputStream(file("n".repeat(256))));
        show("long path", () -> file("d/".repeat(3000)).createNewFile());
        show("full", () -> { try (var out = new FileOutputStream("/dev/full")) { out.write(1); } return null; });
        show("no size", () -> { try (var status = new FileInputStream("/proc/version")) { return status.readAllBytes().length > 9; } });
    }

    static void randomAccess() throws IOException {
        try (RandomAccessFile sparse = new RandomAccessFile(file("sparse"), "rwd")) {
            sparse.seek(0x1_2345_6789L);
            sparse.writeLong(-2);
            show("past 4 GB", () -> List.of(sparse.length(), sparse.getFilePointer(), file("sparse").length()));
            sparse.setLength(0x1_2345_678bL);
            show("truncated", sparse::getFilePointer);
            sparse.seek(0x1_2345_6787L);
            show("tail", () -> Integer.toHexString(sparse.readInt()) + sparse.read());
            show("negative length", () -> { sparse.setLength(-1); return null; });
        }
        try (RandomAccessFile readOnly = new RandomAccessFile(file("sparse"), "r")) {
            show("write when read-only", () -> { readOnly.write(1); return null; });
        }
        file("sparse").delete();
    }

    static void names() throws IOException {
        File deep = file("a/b/c");
        show("mkdirs", () -> List.of(deep.mkdir(), deep.mkdirs(), deep.mkdirs(), deep.isDirectory(), deep.isFile()));
        Files.createSymbolicLink(file("link").toPath(), Path.of("a/b"));
        Files.createSymbolicLink(file("absolute").toPath(), file("link/c").toPath());
        Files.createSymbolicLink(file("dangling").toPath(), Path.of("nowhere"));
        Files.createSymbolicLink(file("loop").toPath(), Path.of("loop"));
        for (String name : List.of("link/../b/./c", "absolute/..", "link/no/../x/./y", "dangling", "loop", "caf\u00e9/..", "...")) {
            show(name, file(name)::getCanonicalPath);
        }
        show("above the root", new File("/../..")::getCanonicalPath);
        show("relative", () -> new File("x").getAbsolutePath().equals(System.getProperty("user.dir") + "/x"));
        for (int i = 0; i < 400; i++) new File(deep, "a name long enough to fill several buffers " + i).createNewFile();
        show("list", () -> List.of(deep.list().length, new TreeSet<>(List.of(root.list())), file("none").list() == null));
        show("create again", file("a")::createNewFile);
        show("rename", () -> List.of(deep.renameTo(file("c")), deep.renameTo(file("c")), file("c").delete()));
    }

    static void attributes() throws IOException {
        File file = file("caf\u00e9");
        for (long millis : new long[] {0, 1_600_000_000_123L, 2_200_000_000_999L}) {
            show("modified", () -> file.setLastModified(millis) + " " + file.lastModified());
        }
        show("of a missing file", () -> List.of(file("none").lastModified(), file("none").setLastModified(1), file("none").getTotalSpace()));
        show("executable", () -> List.of(file.canExecute(), file.setExecutable(true, false), file.canExecute()));
        show("mode", () -> List.of(file.setReadable(true, false), file.setReadOnly(), file.setWritable(true),
                new TreeSet<>(Files.getPosixFilePermissions(file.toPath()))));
        show("space", () -> 0 < root.getUsableSpace() && root.getFreeSpace() <= root.getTotalSpace());
        show("total", () -> root.getTotalSpace());
    }

    static void remove(File file) {
        if (!file.delete()) {
            for (File child : file.listFiles()) remove(child);
            file.delete();
        }
    }

    public static void main(String[] args) throws IOException {
        root = File.createTempFile("streams", null).getCanonicalFile();
        show("temporary", () -> root.length() == 0 && root.delete() && root.mkdir());
        streams();
        randomAccess();
        names();
        attributes();
        show("console", System::console);
        show("input", System.in::available);
        remove(root);
        show("removed", () -> !root.exists());
    }
}
