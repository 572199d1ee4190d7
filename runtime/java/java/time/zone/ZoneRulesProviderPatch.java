package java.time.zone;

import cortado.annotation.Alias;
import cortado.annotation.Has;
import cortado.annotation.Patch;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Looks for other providers only if the program has some. */
@Patch(replacesInitializer = true)
final class ZoneRulesProviderPatch {
    @Alias private static final CopyOnWriteArrayList<ZoneRulesProvider> PROVIDERS = new CopyOnWriteArrayList<>();
    @Alias private static final ConcurrentMap<String, ZoneRulesProvider> ZONES = new ConcurrentHashMap<>(512, 0.75f, 2);

    static {
        ZoneRulesProvider.registerProvider(new TzdbZoneRulesProvider());
        if (hasProviders()) {
            ServiceLoader.load(ZoneRulesProvider.class).forEach(ZoneRulesProvider::registerProvider);
        }
    }

    @Has("service:java.time.zone.ZoneRulesProvider")
    private static native boolean hasProviders();
}
