// Opens jar URLs, and reads the classes of an installed JDK as a compiler would.
// ci: no
// stress: no
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.Map;
import java.util.zip.*;

public class JarUrls {
    public static void main(String[] args) throws Exception {
        Path jar = Files.createTempFile("urls", ".jar");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
            out.putNextEntry(new ZipEntry("in/side"));
            out.write("packed".getBytes());
        }
        for (String entry : new String[] {"in/side", "outside"}) {
            try (InputStream in = new URL("jar:" + jar.toUri() + "!/" + entry).openStream()) {
                System.out.println(new String(in.readAllBytes()));
            } catch (FileNotFoundException e) {
                System.out.println(entry + " is missing");
            }
        }
        System.out.println(jar.toUri().toURL().openConnection().getContentLengthLong() == Files.size(jar));
        Files.delete(jar);

        Process which = new ProcessBuilder("sh", "-c", "command -v java").start();
        Path home = Path.of(new String(which.getInputStream().readAllBytes()).trim()).toRealPath().getParent().getParent();
        try (var modules = FileSystems.newFileSystem(URI.create("jrt:/"), Map.of("java.home", home.toString()))) {
            CRC32 sum = new CRC32();
            sum.update(Files.readAllBytes(modules.getPath("/modules/java.base/java/lang/Object.class")));
            System.out.println(sum.getValue());
        }
    }
}
