package cortado.library;

import static sun.util.locale.LocaleUtils.toLowerString;

import cortado.runtime.Build;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import sun.nio.cs.StandardCharsetsPatch;
import sun.nio.cs.ext.AbstractCharsetProviderPatch;

/** The six charsets that every Java has, and those of the JDK that the program names. */
public final class Charsets extends Catalogue {
    public static final Charsets INCLUDED = new Charsets();

    private static final int LONGEST_NAME = 45;

    public Charset[] all = {
        StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.US_ASCII,
        StandardCharsets.UTF_16, StandardCharsets.UTF_16BE, StandardCharsets.UTF_16LE,
    };

    private Charsets() {
        super("charsets", null);
    }

    /** Runs only at build time. Null if the JDK has no charset with this name or alias. */
    public Charset include(String name) {
        String lowerCase = toLowerString(name);
        String className = Standard.PROVIDER.classMap().get(Standard.PROVIDER.canonicalize(lowerCase));
        if (className != null) {
            return add("sun.nio.cs." + className);
        }
        AbstractCharsetProviderPatch extended = Extended.PROVIDER;
        className = extended == null ? null : extended.classMap.get(extended.canonicalize(lowerCase));
        return className == null ? null : add("sun.nio.cs.ext." + className);
    }

    @Override
    protected void offer(String name) {
        if (name.length() <= LONGEST_NAME && name.indexOf(' ') < 0) {
            include(name);
        }
    }

    @Override
    protected boolean require(String name) {
        if (!name.equals("all")) {
            return include(name) != null;
        }
        Standard.PROVIDER.classMap().keySet().forEach(this::include);
        if (Extended.PROVIDER != null) {
            Extended.PROVIDER.classMap.keySet().forEach(this::include);
        }
        return true;
    }

    private Charset add(String className) {
        Charset made = (Charset) Build.instantiate(className);
        for (Charset known : all) {
            if (known.equals(made)) {
                return known;
            }
        }
        all = Arrays.copyOf(all, all.length + 1);
        return all[all.length - 1] = made;
    }

    private static final class Standard {
        static final StandardCharsetsPatch PROVIDER =
                (StandardCharsetsPatch) Build.instantiate("sun.nio.cs.StandardCharsets");
    }

    private static final class Extended {
        /** Null if the JDK lacks the module. */
        static final AbstractCharsetProviderPatch PROVIDER =
                (AbstractCharsetProviderPatch) Build.instantiate("sun.nio.cs.ext.ExtendedCharsets");
    }
}
