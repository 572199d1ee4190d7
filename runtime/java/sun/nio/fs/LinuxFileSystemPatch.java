package sun.nio.fs;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.Table;
import java.util.ArrayList;
import java.util.List;

@Patch
final class LinuxFileSystemPatch {
    @Replace
    List<UnixMountEntry> getMountEntries(String path) {
        List<UnixMountEntry> entries = new ArrayList<>();
        for (Table mounts = new Table(path, Table.BLANKS); mounts.nextLine(); ) {
            UnixMountEntry entry = new UnixMountEntry();
            if (((UnixMountEntryPatch) (Object) entry).take(mounts)) {
                entries.add(entry);
            }
        }
        return entries;
    }

    /** The JDK reads /etc/mtab, which small systems lack. */
    @Replace
    List<UnixMountEntry> getMountEntries() {
        return getMountEntries("/proc/mounts");
    }
}
