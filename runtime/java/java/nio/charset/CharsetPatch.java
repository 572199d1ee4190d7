package java.nio.charset;

import static sun.util.locale.LocaleUtils.caseIgnoreMatch;

import cortado.annotation.Alias;
import cortado.annotation.Has;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.library.Catalogue;
import cortado.library.Charsets;
import java.nio.charset.spi.CharsetProvider;
import java.util.Collections;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.SortedMap;
import java.util.TreeMap;
import sun.nio.cs.UTF_8;

/** Knows the charsets of {@link Charsets}, and looks for providers only if the program has some. */
@Patch(replacesInitializer = true)
final class CharsetPatch {
    @Replace private static final String[] zeroAliases = {};

    @Alias private String[] aliases;

    @Alias
    private static native void checkName(String name);

    @Replace
    public static Charset defaultCharset() {
        return Default.CHARSET;
    }

    @Replace
    public static SortedMap<String, Charset> availableCharsets() {
        Catalogue.requireRunTime();
        SortedMap<String, Charset> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (Charset charset : Charsets.INCLUDED.all) {
            byName.put(charset.name(), charset);
        }
        if (hasProviders()) {
            for (CharsetProvider provider : ServiceLoader.load(CharsetProvider.class)) {
                provider.charsets().forEachRemaining(charset -> byName.putIfAbsent(charset.name(), charset));
            }
        }
        return Collections.unmodifiableSortedMap(byName);
    }

    @Replace
    private static Charset lookup(String name) {
        if (name == null) {
            throw new IllegalArgumentException("Null charset name");
        }
        for (Charset charset : Charsets.INCLUDED.all) {
            if (caseIgnoreMatch(name, charset.name())) {
                return charset;
            }
            for (String alias : ((CharsetPatch) (Object) charset).aliases) {
                if (caseIgnoreMatch(name, alias)) {
                    return charset;
                }
            }
        }
        Catalogue.requireRunTime();
        checkName(name);
        if (hasProviders()) {
            for (CharsetProvider provider : ServiceLoader.load(CharsetProvider.class)) {
                Charset charset = provider.charsetForName(name);
                if (charset != null) {
                    return charset;
                }
            }
        }
        return null;
    }

    @Has("service:java.nio.charset.spi.CharsetProvider")
    private static native boolean hasProviders();

    /** Apart, because a charset cannot be made before its superclass is initialised. */
    private static final class Default {
        private static final String NAME = SystemProperties.initial("file.encoding");

        static final Charset CHARSET = NAME.equals("UTF-8") ? UTF_8.INSTANCE
                : Objects.requireNonNullElse(Charsets.INCLUDED.include(NAME), UTF_8.INSTANCE);
    }
}
