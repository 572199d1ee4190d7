// Commons Compress packs a tar through bzip2, and a zip, and reads both back.
// ci: no
// jars: commons-compress.jar
// debian: libcommons-compress-java
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Date;
import org.apache.commons.compress.archivers.ArchiveEntry;
import org.apache.commons.compress.archivers.ArchiveInputStream;
import org.apache.commons.compress.archivers.tar.*;
import org.apache.commons.compress.archivers.zip.*;
import org.apache.commons.compress.compressors.bzip2.*;

public class CompressArchives {
    static byte[] log(int number) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < 3000; i++) text.append("sensor ").append(i % number).append(" reads ").append(i * i % 977).append('\n');
        return text.toString().getBytes();
    }

    static void list(ArchiveInputStream in) throws Exception {
        for (ArchiveEntry entry; (entry = in.getNextEntry()) != null; ) {
            System.out.println(entry.getName() + " " + Arrays.hashCode(in.readAllBytes()));
        }
    }

    public static void main(String[] args) throws Exception {
        ByteArrayOutputStream tarred = new ByteArrayOutputStream(), zipped = new ByteArrayOutputStream();
        try (var tar = new TarArchiveOutputStream(new BZip2CompressorOutputStream(tarred)); var zip = new ZipArchiveOutputStream(zipped)) {
            for (int number = 2; number < 6; number++) {
                TarArchiveEntry entry = new TarArchiveEntry("logs/" + number + ".txt");
                entry.setSize(log(number).length);
                entry.setModTime(new Date(1_000_000_000_000L));
                entry.setUserName("device");
                tar.putArchiveEntry(entry);
                tar.write(log(number));
                tar.closeArchiveEntry();
                zip.putArchiveEntry(new ZipArchiveEntry("größe" + number));
                zip.write(log(number));
                zip.closeArchiveEntry();
            }
        }
        System.out.println(Arrays.hashCode(tarred.toByteArray()) + " " + zipped.size());
        list(new TarArchiveInputStream(new BZip2CompressorInputStream(new ByteArrayInputStream(tarred.toByteArray()))));
        list(new ZipArchiveInputStream(new ByteArrayInputStream(zipped.toByteArray())));
    }
}
