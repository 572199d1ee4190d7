package java.util;

import cortado.annotation.Alias;
import cortado.annotation.Has;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Reflects;
import cortado.annotation.Replace;
import cortado.annotation.Subject;
import java.util.ResourceBundle.Control;
import java.util.spi.ResourceBundleControlProvider;
import java.util.spi.ResourceBundleProvider;

/** Finds every bundle, the JDK's too, as the JDK finds one on the class path. */
@Patch
final class ResourceBundlePatch {
    @Alias
    @Reflects(Subject.BUNDLES)
    public static native ResourceBundle getBundle(String name);

    @Alias
    @Reflects(Subject.BUNDLES)
    public static native ResourceBundle getBundle(String name, Control control);

    @Alias
    @Reflects(Subject.BUNDLES)
    public static native ResourceBundle getBundle(String name, Module module);

    @Alias
    @Reflects(Subject.BUNDLES)
    public static native ResourceBundle getBundle(String name, Locale locale);

    @Alias
    @Reflects(Subject.BUNDLES)
    public static native ResourceBundle getBundle(String name, Locale locale, Control control);

    @Alias
    @Reflects(Subject.BUNDLES)
    public static native ResourceBundle getBundle(String name, Locale locale, Module module);

    @Alias
    @Reflects(Subject.BUNDLES)
    public static native ResourceBundle getBundle(String name, Locale locale, ClassLoader loader);

    @Alias
    @Reflects(Subject.BUNDLES)
    public static native ResourceBundle getBundle(String name, Locale locale, ClassLoader loader, Control control);

    @Replace
    private static Control getDefaultControl(Module module, String name) {
        if (hasControlProviders() && !module.isNamed()) {
            for (ResourceBundleControlProvider provider : ServiceLoader.load(ResourceBundleControlProvider.class)) {
                Control control = provider.getControl(name);
                if (control != null) {
                    return control;
                }
            }
        }
        return ResourceBundle$ControlPatch.INSTANCE;
    }

    @Replace
    private static ServiceLoader<ResourceBundleProvider> getServiceLoader(Module module, String name) {
        return null;
    }

    @Redirect("java.lang.Module.isNamed")
    private static boolean isNamed(Module module) {
        return false;
    }

    @Redirect("jdk.internal.loader.BootLoader.getUnnamedModule")
    private static Module ofLibrary() {
        return Object.class.getModule();
    }

    /** The bundles of the default control never expire, and to ask would bring in URLs and jars. */
    @Redirect("java.util.ResourceBundle$Control.needsReload")
    private static boolean needsReload(Control control, String name, Locale locale, String format, ClassLoader loader,
            ResourceBundle bundle, long loaded) {
        return control != ResourceBundle$ControlPatch.INSTANCE
                && control.needsReload(name, locale, format, loader, bundle, loaded);
    }

    @Has("service:java.util.spi.ResourceBundleControlProvider")
    private static native boolean hasControlProviders();
}
