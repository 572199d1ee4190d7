package sun.util.cldr;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import java.util.Arrays;
import sun.util.calendar.ZoneInfoFile;

/** Does without streams. */
@Patch(replacesInitializer = true)
final class CLDRTimeZoneNameProviderImpl$AVAILABLE_IDSPatch {
    @Alias static final String[] INSTANCE = ZoneInfoFile.getZoneIds();

    static {
        Arrays.sort(INSTANCE);
    }
}
