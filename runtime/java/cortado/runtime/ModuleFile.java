package cortado.runtime;

import static cortado.runtime.Platform.LARGEST_PAGE;

import cortado.system.CStrings;
import cortado.system.Descriptors;
import cortado.system.Directory;
import cortado.system.FileStatus;
import cortado.system.RealPath;
import java.util.ArrayList;
import java.util.Arrays;

/**
 * A {@code .mod} file. Its code finds its state at a fixed distance, so the file is mapped just above that.
 *
 * <pre>
 * memory   | spare | state | spare | file: ELF headers, image, symbols, classes, trailer |
 * trailer  | where the image is | where the classes are | the file's length | checksum of all before it |
 * </pre>
 *
 * A file that has been loaded once stays mapped, and is not checked again unless it changes.
 */
final class ModuleFile extends ModuleSource {
    private static final String PATH_PROPERTY = "cortado.module.path";
    private static final String PATH_VARIABLE = "CORTADO_MODULE_PATH=";

    private static final int TRAILER_BYTES = 16;
    private static final int LONGEST_FILE = 1 << 30;

    private static final int PROT_READ = 1;
    private static final int PROT_READ_EXECUTE = 5;
    private static final int MAP_FIXED = 0x10;

    /** A stack trace holds distances from the base in 32 bits. */
    private static final int MAP_LOW = Build.WORD_BYTES == 8 ? 0x40 : 0;

    /** The files that are mapped to run. */
    private static final ArrayList<ModuleFile> INSTALLED = new ArrayList<>();

    private final String path;
    private FileStatus status;
    private int descriptor = -1;

    /** The file, while it is open. */
    private Address view;

    private int imageOffset;
    private Address area;
    private int areaBytes;
    private Address state;

    private ModuleFile(String path) {
        this.path = path;
    }

    /** Those in the folders of the property, of the environment's variable, and of the executable. */
    static ModuleSource[] onPath() {
        ArrayList<ModuleSource> files = new ArrayList<>();
        addAll(files, System.getProperty(PATH_PROPERTY, ""));
        String entry;
        for (int index = 0; (entry = Platform.environmentEntry(index)) != null; index++) {
            if (entry.startsWith(PATH_VARIABLE)) {
                addAll(files, entry.substring(PATH_VARIABLE.length()));
            }
        }
        Address target = Address.onStack(CStrings.PATH_MAX);
        int length = RealPath.readLink(CStrings.encode("/proc/self/exe"), target);
        if (length > 0) {
            String executable = CStrings.decode(CStrings.read(target, length));
            add(files, executable.substring(0, executable.lastIndexOf('/') + 1));
        }
        return files.toArray(new ModuleSource[files.size()]);
    }

    @Override
    Address open() {
        descriptor = Descriptors.open(path, Descriptors.O_RDONLY | Descriptors.O_NONBLOCK);
        status = descriptor < 0 ? null : FileStatus.of(descriptor);
        require(status == null || status.error != 0 || !status.is(FileStatus.REGULAR) ? "cannot be read" : null);
        require(status.size < TRAILER_BYTES || status.size > LONGEST_FILE || status.size % 4 != 0 ? DAMAGED : null);
        view = map(Address.zero(), PROT_READ, 0);
        int end = (int) status.size - TRAILER_BYTES;
        imageOffset = view.loadInt(end);
        boolean fits = imageOffset >= 0 && imageOffset < Math.min(end, LARGEST_PAGE) && imageOffset % 8 == 0;
        require(fits && view.loadInt(end + 8) == status.size ? null : DAMAGED);
        require(ModuleImage.faultInHead(view.plus(imageOffset), end - imageOffset));
        return view.plus(imageOffset);
    }

    @Override
    Address install() {
        Address image = view.plus(imageOffset);
        int distance = image.loadInt(ModuleImage.STATE_DISTANCE);
        Address own = earlierState();
        if (own.isZero()) {
            int end = (int) status.size - 4;
            require(ModuleImage.checksum(view, 0, end) == view.loadInt(end) ? null : DAMAGED);
            own = mapToRun(distance);
        }
        Memory.fillWords(own, own.plus(image.loadInt(ModuleImage.STATE_BYTES)), Address.zero());
        own.storeWord(Images.IMAGE, own.plus(distance));
        return own;
    }

    @Override
    void close() {
        if (!view.isZero()) {
            Platform.release(view, Address.of(status.size));
            view = Address.zero();
        }
        if (descriptor >= 0) {
            Descriptors.close(descriptor);
            descriptor = -1;
        }
    }

    @Override
    String describe() {
        return path;
    }

    private static void addAll(ArrayList<ModuleSource> files, String folders) {
        for (int start = 0, end; start < folders.length(); start = end + 1) {
            end = folders.concat(":").indexOf(':', start);
            if (start < end) {
                add(files, folders.substring(start, end).concat("/"));
            }
        }
    }

    private static void add(ArrayList<ModuleSource> files, String folder) {
        String[] names = Directory.list(folder);
        if (names != null) {
            Arrays.sort(names);
            for (String name : names) {
                if (name.endsWith(".mod")) {
                    files.add(new ModuleFile(folder.concat(name)));
                }
            }
        }
    }

    /** The state of the same file, if that is mapped and not in use. Older versions of it are unmapped. */
    private Address earlierState() {
        for (int index = INSTALLED.size(); --index >= 0; ) {
            ModuleFile earlier = INSTALLED.get(index);
            FileStatus old = earlier.status;
            if (!earlier.path.equals(path) || !Images.around(earlier.state).isZero()) {
                continue;
            }
            if (old.inode == status.inode && old.device == status.device && old.size == status.size
                    && old.changedSeconds == status.changedSeconds && old.changedNanos == status.changedNanos) {
                return earlier.state;
            }
            INSTALLED.remove(index);
            Platform.release(earlier.area, Address.of(earlier.areaBytes));
        }
        return Address.zero();
    }

    private Address mapToRun(int distance) {
        areaBytes = LARGEST_PAGE + distance + (int) status.size;
        area = Linux.call(Address.of(Linux.MMAP), Address.zero(), Address.of(areaBytes), Address.of(Linux.PROT_READ_WRITE),
                Address.of(Linux.MAP_PRIVATE | Linux.MAP_ANONYMOUS | MAP_LOW), Address.of(-1), Address.zero());
        if (Linux.failed(area)) {
            throw new OutOfMemoryError("no room for a module");
        }
        try {
            map(area.plus(LARGEST_PAGE + distance), PROT_READ_EXECUTE, MAP_FIXED);
            state = area.plus(LARGEST_PAGE + imageOffset);
            INSTALLED.add(this);
            return state;
        } catch (Error failure) {
            Platform.release(area, Address.of(areaBytes));
            throw failure;
        }
    }

    private Address map(Address at, int protection, int flags) {
        Address mapped = Linux.call(Address.of(Linux.MMAP), at, Address.of(status.size), Address.of(protection),
                Address.of(Linux.MAP_PRIVATE | flags), Address.of(descriptor), Address.zero());
        require(Linux.failed(mapped) ? "cannot be mapped to run" : null);
        return mapped;
    }
}
