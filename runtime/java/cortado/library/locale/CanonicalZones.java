package cortado.library.locale;

import cortado.library.Packed;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** CLDR's name for each time zone that has a short or an older one. */
public final class CanonicalZones {
    private static final Packed TABLE = new Packed(pack());

    private static Map<Object, Object> unpacked;

    private CanonicalZones() {}

    /** Null if there is no other name. */
    public static synchronized String of(String id) {
        if (unpacked == null) {
            unpacked = new HashMap<>();
            for (Object[] entry : PackedTable.unpack(TABLE.unpack())) {
                unpacked.put(entry[0], entry[1]);
            }
        }
        return (String) unpacked.get(id);
    }

    private static byte[] pack() {
        List<Object[]> entries = new ArrayList<>();
        Selection.CLDR.tzCanonicalIDs().forEach((id, canonical) -> entries.add(new Object[] {id, canonical}));
        return PackedTable.pack(entries);
    }
}
