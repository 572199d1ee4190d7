package java.lang;

import cortado.annotation.Reflects;
import cortado.annotation.Subject;
import cortado.annotation.Unsupported;
import cortado.runtime.Classes;
import cortado.runtime.ModuleLoader;
import cortado.runtime.Parts;
import cortado.runtime.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.ByteBuffer;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The system loader stands for the application's class path, and the JDK's classes have none. Other loaders can
 * delegate and find resources, but cannot define classes.
 */
public abstract class ClassLoader {
    private static final ClassLoader PLATFORM = new BuiltIn("platform", null);
    private static final ClassLoader SYSTEM = new BuiltIn("app", PLATFORM);

    private final String name;
    private final ClassLoader parent;
    private volatile ConcurrentHashMap<?, ?> values;
    private Module module;

    protected ClassLoader() {
        this(null, SYSTEM);
    }

    protected ClassLoader(ClassLoader parent) {
        this(null, parent);
    }

    protected ClassLoader(String name, ClassLoader parent) {
        this.name = name;
        this.parent = parent;
    }

    public static ClassLoader getSystemClassLoader() {
        return SYSTEM;
    }

    public static ClassLoader getPlatformClassLoader() {
        return PLATFORM;
    }

    public String getName() {
        return name;
    }

    public final ClassLoader getParent() {
        return parent;
    }

    public final synchronized Module getUnnamedModule() {
        return this instanceof BuiltIn ? Module.UNNAMED : module == null ? module = new Module(null, this) : module;
    }

    @Reflects(Subject.CLASSES)
    public Class<?> loadClass(String name) throws ClassNotFoundException {
        return loadClass(name, false);
    }

    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        try {
            return parent == null ? findBuiltIn(name, false) : parent.loadClass(name, false);
        } catch (ClassNotFoundException notInParent) {
            return findClass(name);
        }
    }

    protected Class<?> findClass(String name) throws ClassNotFoundException {
        throw new ClassNotFoundException(name);
    }

    protected final Class<?> findSystemClass(String name) throws ClassNotFoundException {
        return SYSTEM.loadClass(name);
    }

    /** Only a loader that can define a class has loaded one. */
    protected final Class<?> findLoadedClass(String name) {
        return this == SYSTEM ? Classes.find(name) : null;
    }

    /** Every class is linked already. */
    protected final void resolveClass(Class<?> type) {}

    protected Object getClassLoadingLock(String className) {
        return this;
    }

    protected static boolean registerAsParallelCapable() {
        return true;
    }

    protected final Class<?> defineClass(String name, byte[] bytes, int offset, int count) {
        return defineClass(name, bytes, offset, count, null);
    }

    @Unsupported("defining a class at run time")
    protected final native Class<?> defineClass(String name, byte[] bytes, int offset, int count, ProtectionDomain domain);

    @Unsupported("defining a class at run time")
    protected final native Class<?> defineClass(String name, ByteBuffer bytes, ProtectionDomain domain);

    @Reflects(Subject.RESOURCES)
    public URL getResource(String name) {
        URL found = parent == null ? null : parent.getResource(name);
        return found != null ? found : findResource(name);
    }

    @Reflects(Subject.RESOURCES)
    public Enumeration<URL> getResources(String name) throws IOException {
        List<URL> all = parent == null ? new ArrayList<>() : Collections.list(parent.getResources(name));
        all.addAll(Collections.list(findResources(name)));
        return Collections.enumeration(all);
    }

    @Reflects(Subject.RESOURCES)
    public InputStream getResourceAsStream(String name) {
        URL found = getResource(name);
        try {
            return found == null ? null : found.openStream();
        } catch (IOException unreadable) {
            return null;
        }
    }

    @Reflects(Subject.RESOURCES)
    public static URL getSystemResource(String name) {
        return SYSTEM.getResource(name);
    }

    @Reflects(Subject.RESOURCES)
    public static Enumeration<URL> getSystemResources(String name) throws IOException {
        return SYSTEM.getResources(name);
    }

    @Reflects(Subject.RESOURCES)
    public static InputStream getSystemResourceAsStream(String name) {
        return SYSTEM.getResourceAsStream(name);
    }

    protected URL findResource(String name) {
        return null;
    }

    protected Enumeration<URL> findResources(String name) throws IOException {
        return Collections.emptyEnumeration();
    }

    /** Assertions are chosen when the program is built, before any class is initialised. */
    public void setDefaultAssertionStatus(boolean enabled) {}

    public void setPackageAssertionStatus(String packageName, boolean enabled) {}

    public void setClassAssertionStatus(String className, boolean enabled) {}

    public void clearAssertionStatus() {}

    static ClassLoader getClassLoader(Class<?> type) {
        return type == null ? null : type.getClassLoader();
    }

    /** The table behind the JDK's {@code ClassLoaderValue}. */
    synchronized ConcurrentHashMap<?, ?> createOrGetClassLoaderValueMap() {
        return values == null ? values = new ConcurrentHashMap<>() : values;
    }

    /** What {@link Class#forName} finds through a loader, or with null among the JDK's classes. */
    static Class<?> find(String name, ClassLoader loader) throws ClassNotFoundException {
        if (loader == null || loader instanceof BuiltIn || name.startsWith("[")) {
            return findBuiltIn(name, loader != null && loader != PLATFORM);
        }
        return loader.loadClass(name);
    }

    private static Class<?> findBuiltIn(String name, boolean ofApplication) throws ClassNotFoundException {
        Class<?> found = Parts.modules() && ofApplication ? ModuleLoader.findClass(name) : Classes.find(name);
        if (found != null && (ofApplication || found.getClassLoader() == null)) {
            return found;
        }
        // The message is the JVM's, since programs use it as a name. The advice shows in a stack trace.
        ClassNotFoundException missing = new ClassNotFoundException(name);
        missing.addSuppressed(new LinkageError("if the class exists, the program was built without it" + Classes.advice(name)));
        throw missing;
    }

    private static final class BuiltIn extends ClassLoader {
        BuiltIn(String name, ClassLoader parent) {
            super(name, parent);
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("[")) {
                throw new ClassNotFoundException(name);
            }
            return findBuiltIn(name, this == SYSTEM);
        }

        @Override
        public InputStream getResourceAsStream(String name) {
            List<InputStream> found = Resources.open(name);
            return found.isEmpty() ? null : found.get(0);
        }

        @Override
        public URL getResource(String name) {
            return Resources.open(name).isEmpty() ? null : ResourceHandler.locate(name, 0);
        }

        @Override
        public Enumeration<URL> getResources(String name) {
            List<URL> all = new ArrayList<>();
            for (int count = Resources.open(name).size(); all.size() < count; ) {
                all.add(ResourceHandler.locate(name, all.size()));
            }
            return Collections.enumeration(all);
        }
    }
}
