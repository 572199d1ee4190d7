package java.time.zone;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.library.TimeZones;
import java.io.DataInputStream;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

@Patch
abstract class TzdbZoneRulesProviderPatch extends ZoneRulesProvider {
    @Alias private final Map<String, Object> regionToRules = new ConcurrentHashMap<>();

    @Replace
    public TzdbZoneRulesProviderPatch() {
        load(TimeZones.open());
    }

    @Alias
    private native void load(DataInputStream database);
}
