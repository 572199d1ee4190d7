package java.time.chrono;

import cortado.annotation.Has;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import java.util.Collections;
import java.util.Iterator;
import java.util.ServiceLoader;

/** Looks for other calendars only if the program has some. */
@Patch
final class AbstractChronologyPatch {
    @Redirect("java.util.ServiceLoader.load")
    private static ServiceLoader<?> load(Class<?> service) {
        return hasProviders() ? ServiceLoader.load(Chronology.class) : null;
    }

    @Redirect("java.util.ServiceLoader.load")
    private static ServiceLoader<?> load(Class<?> service, ClassLoader loader) {
        return hasEagerProviders() ? ServiceLoader.load(AbstractChronology.class) : null;
    }

    @Redirect("java.util.ServiceLoader.iterator")
    private static Iterator<?> iterator(ServiceLoader<?> providers) {
        return providers == null ? Collections.emptyIterator() : providers.iterator();
    }

    @Has("service:java.time.chrono.Chronology")
    private static native boolean hasProviders();

    @Has("service:java.time.chrono.AbstractChronology")
    private static native boolean hasEagerProviders();
}
