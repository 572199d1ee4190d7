package java.util;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Reflects;
import cortado.annotation.Replace;
import cortado.annotation.Subject;
import cortado.runtime.Build;
import cortado.runtime.Classes;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;

@Patch
final class ResourceBundle$ControlPatch {
    @Alias static ResourceBundle.Control INSTANCE;

    /** Opens no URL. Its mark keeps its own reflection from counting as a request. */
    @Replace
    @Reflects(Subject.BUNDLES)
    public ResourceBundle newBundle(String baseName, Locale locale, String format, ClassLoader loader, boolean reload)
            throws IOException, ReflectiveOperationException {
        ResourceBundle.Control self = (ResourceBundle.Control) (Object) this;
        String name = self.toBundleName(baseName, locale);
        if (!format.equals("java.class") && !format.equals("java.properties")) {
            throw new IllegalArgumentException("unknown format: " + format);
        }
        for (String spelling : new String[] {name, withOtherCode(baseName, name, locale.getLanguage())}) {
            Class<?> type = !format.equals("java.class") ? null : Build.LOADS_CLASSES ? load(spelling, loader) : Classes.find(spelling);
            if (type != null) {
                Constructor<? extends ResourceBundle> constructor =
                        type.asSubclass(ResourceBundle.class).getConstructor();
                constructor.setAccessible(true);
                return constructor.newInstance();
            }
            if (format.equals("java.properties") && !spelling.contains("://")) {
                try (InputStream stream = loader.getResourceAsStream(self.toResourceName(spelling, "properties"))) {
                    if (stream != null) {
                        return new PropertyResourceBundle(stream);
                    }
                }
            }
        }
        return null;
    }

    /** Null if the loader has no such class. */
    private static Class<?> load(String name, ClassLoader loader) {
        try {
            return loader.loadClass(name);
        } catch (ClassNotFoundException missing) {
            return null;
        }
    }

    /** Hebrew, Indonesian and Yiddish each have an old code and a new one. */
    private static String withOtherCode(String baseName, String name, String language) {
        String other = switch (language) {
            case "he" -> "iw";
            case "iw" -> "he";
            case "id" -> "in";
            case "in" -> "id";
            case "yi" -> "ji";
            case "ji" -> "yi";
            default -> language;
        };
        String start = baseName + "_" + language;
        return name.startsWith(start) ? baseName + "_" + other + name.substring(start.length()) : name;
    }
}
