package cortado.runtime;

import static cortado.runtime.Images.FLAGS;
import static cortado.runtime.Images.ITEM_BYTES;
import static cortado.runtime.Images.imageOf;

import cortado.annotation.Cold;
import cortado.annotation.Export;
import cortado.annotation.Uninterruptible;
import cortado.modules.ModuleError;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

/** Finds modules, gives them RAM and links them. It runs none of their code. One thread is at work at a time. */
public final class ModuleLoader {
    // The fields of an item, after its key.
    private static final int PLACE = 8;
    private static final int VERSION_AND_KIND = 12;

    /** The kind of an item that another module must have. */
    private static final int IMPORTED = Images.ITEM;

    /** The kind of a relocation that adds the module's tag to an int. */
    private static final int TAGGED = 4;

    private static final String SERVICES = "META-INF/services/";

    private static final int DEEPEST_NEED = 16;

    /** Guards the rest. As a field is written, it is in RAM. */
    private static final ModuleLoader INSTANCE = new ModuleLoader();

    /** Why the last search has passed over a module that it could not read, or one that it was looking for. */
    private ModuleError unreadable;

    private ModuleError refused;

    private ModuleLoader() {}

    /** As {@link Classes#find}, after loading the module that offers the class. */
    public static Class<?> findClass(String name) throws ClassNotFoundException {
        Class<?> found = Classes.find(name);
        if (found != null && Images.around(Address.of(found)).isZero()) {
            return found;
        }
        synchronized (INSTANCE) {
            try {
                begin();
                boolean isOffered = INSTANCE.provide(ModuleImage.key(ModuleImage.CLASS, name), null, 0);
                found = Classes.find(name);
                if (found == null && INSTANCE.refused != null) {
                    throw INSTANCE.refused;
                } else if (found == null && !isOffered && INSTANCE.unreadable != null) {
                    throw new ClassNotFoundException(name, INSTANCE.unreadable);
                }
                return found;
            } finally {
                end();
            }
        }
    }

    /**
     * Adds the contents of each module's resources of this name. That loads those modules, unless it is a list of
     * providers. One that is refused is passed over.
     */
    static void addResources(String name, List<InputStream> found) {
        long key = ModuleImage.key(ModuleImage.RESOURCE, name);
        synchronized (INSTANCE) {
            try {
                begin();
                int place = found.size();
                for (ModuleSource source : ModuleSource.all()) {
                    if (name.startsWith(SERVICES)) {
                        addProviders(source, name, found);
                    } else {
                        INSTANCE.loadIfWanted(source, key, null, 0);
                    }
                }
                for (Address state = Images.first; !state.isZero(); state = Images.next(state)) {
                    // The latest comes first in the list of images.
                    Resources.insertCopies(Metadata.tag(imageOf(state).loadInt(ModuleImage.RESOURCES), state.loadInt(Images.TAG)), name, found, place);
                }
            } finally {
                end();
            }
        }
    }

    /** The proxy classes of the modules that are loaded. */
    static Class<?> findProxy(Class<?>[] interfaces) {
        synchronized (INSTANCE) {
            try {
                begin();
                for (Address state = Images.first; !state.isZero(); state = Images.next(state)) {
                    Address entry = ModuleImage.table(imageOf(state), ModuleImage.PROXIES);
                    for (int left = ModuleImage.count(imageOf(state), ModuleImage.PROXIES); left > 0; left--, entry = entry.plus(8)) {
                        Class<?> proxy = (Class<?>) Images.resolve(state, entry.loadInt(0), entry.plus(4)).toObject();
                        if (Arrays.equals(proxy.getInterfaces(), interfaces)) {
                            return proxy;
                        }
                    }
                }
                return null;
            } finally {
                end();
            }
        }
    }

    /** The names of the modules whose heads are sound. */
    public static String[] names() {
        ModuleSource[] sources = ModuleSource.all();
        String[] names = new String[sources.length];
        int count = 0;
        for (ModuleSource source : sources) {
            try {
                names[count] = ModuleImage.text(source.open(), ModuleImage.NAME, 0);
                int earliest = 0;
                while (!names[earliest].equals(names[count])) {
                    earliest++;
                }
                count += earliest == count ? 1 : 0;
            } catch (ModuleError nameless) {
                continue;
            } finally {
                source.close();
            }
        }
        String[] distinct = new String[count];
        System.arraycopy(names, 0, distinct, 0, count);
        return distinct;
    }

    public static void load(String name) {
        synchronized (INSTANCE) {
            try {
                begin();
                if (!INSTANCE.provide(0, name, 0)) {
                    throw INSTANCE.refused != null ? INSTANCE.refused : INSTANCE.missing("there is no module ", name);
                }
            } finally {
                end();
            }
        }
    }

    /** The RAM of a module; 0 if it is not loaded. */
    public static int bytesOf(String name) {
        synchronized (INSTANCE) {
            try {
                begin();
                Address state = loaded(0, name);
                return state.isZero() ? 0 : imageOf(state).loadInt(ModuleImage.STATE_BYTES);
            } finally {
                end();
            }
        }
    }

    /** Tells whether the module is gone. */
    public static boolean release(String name) {
        synchronized (INSTANCE) {
            try {
                begin();
                Address state = loaded(0, name);
                if (!state.isZero()) {
                    Unloading.release(state);
                }
            } finally {
                end();
            }
            Callers.set(null);
            // The second time clears the library's caches.
            for (int effort = Collector.WHOLE; effort <= Collector.DESPERATE && bytesOf(name) != 0; effort++) {
                Heap.collectFor(Address.zero(), effort);
            }
            return bytesOf(name) == 0;
        }
    }

    /** Adds the list with this name, if a module that is not loaded has one. */
    private static void addProviders(ModuleSource source, String name, List<InputStream> found) {
        try {
            Address image = source.open();
            for (int start = 0; start < ModuleImage.count(image, ModuleImage.SERVICES); ) {
                String service = ModuleImage.text(image, ModuleImage.SERVICES, start);
                String providers = ModuleImage.text(image, ModuleImage.SERVICES, start += service.length() + 1);
                start += providers.length() + 1;
                if (service.equals(name) && loaded(0, ModuleImage.text(image, ModuleImage.NAME, 0)).isZero()) {
                    found.add(new ByteArrayInputStream(providers.getBytes(StandardCharsets.UTF_8)));
                }
            }
        } catch (ModuleError nameless) {
            return;
        } finally {
            source.close();
        }
    }

    private static void begin() {
        Unloading.forbid();
    }

    private static void end() {
        INSTANCE.unreadable = null;
        INSTANCE.refused = null;
        Unloading.allow();
    }

    /** A module is wanted by its name or, if that is null, by a key in its directory. */
    private static boolean isWanted(Address image, long key, String name) {
        return name == null ? ModuleImage.offers(image, key) : name.equals(ModuleImage.text(image, ModuleImage.NAME, 0));
    }

    private static Address loaded(long key, String name) {
        Address state = Images.first;
        while (!state.isZero() && !isWanted(imageOf(state), key, name)) {
            state = Images.next(state);
        }
        return state;
    }

    /** Sees to it that a wanted module is loaded, if there is one. At depth 0 the program wants it, and so holds it. */
    private boolean provide(long key, String name, int depth) {
        Address state = loaded(key, name);
        if (!state.isZero()) {
            hold(state, depth);
            return true;
        }
        for (ModuleSource source : ModuleSource.all()) {
            if (loadIfWanted(source, key, name, depth)) {
                return true;
            }
        }
        return false;
    }

    private static void hold(Address state, int depth) {
        if (depth == 0) {
            Unloading.hold(state);
        }
    }

    private boolean loadIfWanted(ModuleSource source, long key, String name, int depth) {
        boolean isWanted = false;
        try {
            Address image = source.open();
            isWanted = isWanted(image, key, name);
            if (isWanted) {
                source.require(ModuleImage.misfit(image));
                hold(load(source, image, depth), depth);
            }
            return isWanted;
        } catch (ModuleError refusal) {
            if (isWanted) {
                refused = refusal;
            } else {
                unreadable = refusal;
            }
            return false;
        } finally {
            source.close();
        }
    }

    private Address load(ModuleSource source, Address image, int depth) {
        for (Address state = Images.first; !state.isZero(); state = Images.next(state)) {
            if (imageOf(state).loadInt(ModuleImage.CHECKSUM) == image.loadInt(ModuleImage.CHECKSUM)
                    && imageOf(state).loadInt(ModuleImage.BYTES) == image.loadInt(ModuleImage.BYTES)
                    && ModuleImage.text(imageOf(state), ModuleImage.NAME, 0).equals(ModuleImage.text(image, ModuleImage.NAME, 0))) {
                return state;
            }
        }
        source.require(depth > DEEPEST_NEED ? "needs itself, or too long a chain of modules" : null);
        Address state = source.install();
        boolean isLinked = false;
        try {
            provideNeeds(source, imageOf(state), depth);
            int tag = Metadata.FIRST_TAG;
            while (!Images.tagged(tag).isZero()) {
                tag += Metadata.TAG_STEP;
                source.require(tag == 0 ? "is one too many" : null);
            }
            state.storeInt(Images.TAG, tag);
            state.storeWord(Images.SELF, state);
            findItems(source, state);
            fill(state);
            Images.add(state);
            isLinked = true;
        } finally {
            if (!isLinked) {
                ModuleSource.free(state);
            }
        }
        Supplements.announce(state);
        announce(state);
        return state;
    }

    private void provideNeeds(ModuleSource source, Address image, int depth) {
        for (int start = 0; start < ModuleImage.count(image, ModuleImage.NEEDS); ) {
            String needed = ModuleImage.text(image, ModuleImage.NEEDS, start);
            if (!provide(ModuleImage.key(ModuleImage.CLASS, needed), null, depth + 1)) {
                throw missing(source.describe().concat(" needs the module of "), needed);
            }
            start += needed.length() + 1;
        }
    }

    private ModuleError missing(String start, String name) {
        ModuleError error = new ModuleError(start.concat(name));
        error.initCause(refused != null ? refused : unreadable);
        return error;
    }

    /** Each item is that of a module that is loaded already, or else the new one's own. */
    private static void findItems(ModuleSource source, Address state) {
        Address entry = ModuleImage.table(imageOf(state), ModuleImage.ITEMS);
        for (int index = 0; index < ModuleImage.count(imageOf(state), ModuleImage.ITEMS); index++, entry = entry.plus(ITEM_BYTES)) {
            long key = (long) entry.loadInt(0) << 32 | entry.loadInt(4) & 0xffffffffL;
            int own = entry.loadInt(VERSION_AND_KIND);
            Address address = Address.zero();
            for (Address other = Images.first; address.isZero() && !other.isZero(); other = Images.next(other)) {
                int found = ModuleImage.indexOf(imageOf(other), ModuleImage.ITEMS, ITEM_BYTES, key);
                if (found >= 0) {
                    int theirs = ModuleImage.table(imageOf(other), ModuleImage.ITEMS).loadInt(found * ITEM_BYTES + VERSION_AND_KIND);
                    if ((own ^ theirs) >>> Images.KIND_BITS != 0) {
                        throw source.refusal("has another version of a class, or extends one that is not exported, of the module "
                                .concat(ModuleImage.text(imageOf(other), ModuleImage.NAME, 0)));
                    }
                    address = Images.item(other, found).loadWord(0);
                }
            }
            if (address.isZero()) {
                source.require((own & Images.KIND_MASK) == IMPORTED ? "needs a method that no module exports" : null);
                address = Images.resolve(state, own, entry.plus(PLACE));
            }
            Images.item(state, index).storeWord(0, address);
        }
    }

    /** Copies the objects and static fields from ROM, and adds addresses to the words that need them. */
    private static void fill(Address state) {
        Address image = imageOf(state);
        Memory.move(state.plus(image.loadInt(ModuleImage.CONTENTS_PLACE)), ModuleImage.table(image, ModuleImage.CONTENTS),
                Address.of(ModuleImage.count(image, ModuleImage.CONTENTS)));
        Address entry = ModuleImage.table(image, ModuleImage.RELOCATIONS);
        for (int left = ModuleImage.count(image, ModuleImage.RELOCATIONS); left > 0; left--, entry = entry.plus(8)) {
            int kind = entry.loadInt(0);
            Address place = state.plus(kind >>> Images.KIND_BITS);
            if ((kind & Images.KIND_MASK) == TAGGED) {
                place.storeInt(0, Metadata.tag(place.loadInt(0), state.loadInt(Images.TAG)));
            } else {
                place.storeWord(0, place.loadWord(0).plus(Images.resolve(state, kind, entry.plus(4))));
            }
        }
    }

    /** A debugger stops here to read the symbols of the first of the {@link Images}. */
    @Export("cortado_module_loaded")
    @Cold
    @Uninterruptible
    private static void announce(Address state) {
        state.loadVolatileInt(FLAGS);
    }
}
