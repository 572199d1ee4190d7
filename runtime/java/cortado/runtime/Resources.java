package cortado.runtime;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** A resource that the compiler has put in the image, as a stream. */
public final class Resources extends InputStream {
    private static final int NAME = 0;
    private static final int CONTENTS = 1;

    private final int contents;
    private int position;
    private int marked;

    private Resources(int contents) {
        this.contents = contents;
    }

    /** A stream for each resource with this name, in the order of the class path. */
    public static List<InputStream> open(String name) {
        List<InputStream> found = new ArrayList<>();
        for (int i = 0; i < Metadata.count(Image.resources); i++) {
            int entry = Metadata.item(Image.resources, i);
            if (name.equals(Metadata.text(entry, NAME))) {
                found.add(new Resources(Metadata.item(entry, CONTENTS)));
            }
        }
        if (Parts.modules()) {
            ModuleLoader.addResources(name, found);
        }
        return found;
    }

    /** Inserts the resources of a module that have a name. They are copied, since the module may go. */
    static void insertCopies(int resources, String name, List<InputStream> found, int place) {
        for (int i = 0; i < Metadata.count(resources); i++) {
            int entry = Metadata.item(resources, i);
            if (name.equals(Metadata.text(entry, NAME))) {
                byte[] bytes = Metadata.bytes(entry, CONTENTS);
                found.add(place++, new ByteArrayInputStream(bytes == null ? new byte[0] : bytes));
            }
        }
    }

    @Override
    public int available() {
        return Metadata.count(contents) - position;
    }

    @Override
    public int read() {
        return available() == 0 ? -1 : Metadata.contents(contents).loadByte(position++) & 0xff;
    }

    @Override
    public int read(byte[] bytes, int offset, int count) {
        Objects.checkFromIndexSize(offset, count, bytes.length);
        int taken = Math.min(count, available());
        Memory.copyIn(Metadata.contents(contents).plus(position), bytes, offset, taken);
        position += taken;
        return taken == 0 && count > 0 ? -1 : taken;
    }

    @Override
    public boolean markSupported() {
        return true;
    }

    @Override
    public void mark(int limit) {
        marked = position;
    }

    @Override
    public void reset() {
        position = marked;
    }
}
