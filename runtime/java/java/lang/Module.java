package java.lang;

import cortado.annotation.Reflects;
import cortado.annotation.Since;
import cortado.annotation.Subject;
import cortado.runtime.Build;
import java.io.InputStream;
import java.lang.module.ModuleDescriptor;

/** There are two modules: the unnamed one of the application, and one for the whole JDK. */
public final class Module {
    static final Module UNNAMED = new Module(null, null);
    static final Module LIBRARY = new Module("java.base", null);

    private final String name;

    /** Null unless it is a loader that the program made, through which resource bundles are found. */
    private final ClassLoader loader;

    Module(String name, ClassLoader loader) {
        this.name = name;
        this.loader = loader;
    }

    public boolean isNamed() {
        return name != null;
    }

    public String getName() {
        return name;
    }

    public ClassLoader getClassLoader() {
        return isNamed() || loader != null ? loader : ClassLoader.getSystemClassLoader();
    }

    public ModuleDescriptor getDescriptor() {
        return null;
    }

    public ModuleLayer getLayer() {
        return null;
    }

    public boolean canRead(Module other) {
        return true;
    }

    public boolean canUse(Class<?> service) {
        return true;
    }

    public boolean isExported(String packageName) {
        return isOpen(packageName) || !packageName.startsWith("sun.") && !packageName.contains(".internal");
    }

    public boolean isExported(String packageName, Module other) {
        return other == this || isExported(packageName);
    }

    public boolean isOpen(String packageName) {
        return !isNamed() || packageName.equals("sun.misc") || packageName.equals("sun.reflect");
    }

    public boolean isOpen(String packageName, Module other) {
        return other == this || isOpen(packageName);
    }

    public Module addReads(Module other) {
        return this;
    }

    public Module addUses(Class<?> service) {
        return this;
    }

    public Module addExports(String packageName, Module other) {
        return this;
    }

    public Module addOpens(String packageName, Module other) {
        return this;
    }

    @Reflects(Subject.RESOURCES)
    public InputStream getResourceAsStream(String resource) {
        String path = resource.startsWith("/") ? resource.substring(1) : resource;
        return Build.LOADS_CLASSES && loader != null ? loader.getResourceAsStream(path) : ClassLoader.getSystemResourceAsStream(path);
    }

    @Override
    public String toString() {
        return isNamed() ? "module " + name : "unnamed module @" + Integer.toHexString(hashCode());
    }

    /** No program can call native code. */
    @Since(21)
    public boolean isNativeAccessEnabled() {
        return false;
    }
}
