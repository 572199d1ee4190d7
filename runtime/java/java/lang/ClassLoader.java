package java.lang;

import cortado.annotation.Reflects;
import cortado.annotation.Subject;
import cortado.annotation.Unsupported;
import cortado.runtime.Build;
import cortado.runtime.Classes;
import cortado.runtime.ModuleLoader;
import cortado.runtime.Parts;
import cortado.runtime.Resources;
import cortado.runtime.classfile.Strings;
import cortado.runtime.vm.ArrayClass;
import cortado.runtime.vm.Namespace;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.ByteBuffer;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.HashMap;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The system loader stands for the application's class path, and the JDK's classes have none. Other loaders can
 * delegate and find resources. Defining a class takes the interpreter.
 */
public abstract class ClassLoader {
    private static final ClassLoader PLATFORM = new BuiltIn("platform", null);
    private static final ClassLoader SYSTEM = new BuiltIn("app", PLATFORM);

    private final String name;
    private final ClassLoader parent;
    private volatile ConcurrentHashMap<?, ?> values;
    private Module module;
    private volatile Namespace namespace;
    private HashMap<String, Package> packages;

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
        if (!Build.LOADS_CLASSES) {
            return delegate(name);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> known = findLoadedClass(name);
            return known != null ? known : delegate(name);
        }
    }

    private Class<?> delegate(String name) throws ClassNotFoundException {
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

    protected final Class<?> findLoadedClass(String name) {
        Class<?> known = Build.LOADS_CLASSES && !Strings.has(name, '/')
                ? namespace().find(Strings.slashed(name)) : null;
        return known == null && this == SYSTEM ? Classes.find(name) : known;
    }

    /** A class is linked by the time that it is used. */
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

    @Deprecated
    protected final Class<?> defineClass(byte[] bytes, int offset, int count) {
        return defineClass(null, bytes, offset, count, null);
    }

    protected final Class<?> defineClass(String name, byte[] bytes, int offset, int count, ProtectionDomain domain) {
        if (!Build.LOADS_CLASSES) {
            return refuseToDefine();
        }
        if (offset < 0 || count < 0 || count > bytes.length - offset) {
            throw new ArrayIndexOutOfBoundsException();
        }
        byte[] copy = new byte[count];
        System.arraycopy(bytes, offset, copy, 0, count);
        return namespace().define(name, copy, domain);
    }

    protected final Class<?> defineClass(String name, ByteBuffer buffer, ProtectionDomain domain) {
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return defineClass(name, bytes, 0, bytes.length, domain);
    }

    @Unsupported("defining a class without --with interpreter")
    private static native Class<?> refuseToDefine();

    /** For the runtime. It must not wait for the loader's lock, which a thread holds while it loads. */
    @SuppressWarnings("exports")
    public final Namespace namespace() {
        if (namespace == null) {
            synchronized (Namespace.class) {
                namespace = namespace == null ? new Namespace(this) : namespace;
            }
        }
        return namespace;
    }

    /** Signatures are not checked. */
    protected final void setSigners(Class<?> type, Object[] signers) {}

    protected synchronized Package definePackage(String name, String specificationTitle, String specificationVersion,
            String specificationVendor, String title, String version, String vendor, URL sealBase) {
        if (getDefinedPackage(name) != null) {
            throw new IllegalArgumentException(name);
        }
        packages.put(name, new Package(name, specificationTitle, specificationVersion, specificationVendor, title,
                version, vendor, sealBase, this));
        return packages.get(name);
    }

    public final synchronized Package getDefinedPackage(String name) {
        return (packages == null ? packages = new HashMap<>() : packages).get(name.toString());
    }

    public final synchronized Package[] getDefinedPackages() {
        return packages == null ? new Package[0] : packages.values().toArray(new Package[packages.size()]);
    }

    @Deprecated
    protected Package getPackage(String name) {
        Package own = getDefinedPackage(name);
        return own != null || parent == null ? own : parent.getPackage(name);
    }

    /** That of a class which this loader has defined. */
    synchronized Package packageOf(Class<?> type) {
        if (getDefinedPackage(type.getPackageName()) == null) {
            packages.put(type.getPackageName(), new Package(type.getPackageName(), getUnnamedModule()));
        }
        return packages.get(type.getPackageName());
    }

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

    /** For the classes of the image, assertions are chosen when the program is built. */
    public void setDefaultAssertionStatus(boolean enabled) {
        if (Build.LOADS_CLASSES) {
            namespace().assertions = enabled;
        }
    }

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
        if (Build.LOADS_CLASSES && loader != null) {
            return findLoadable(name, loader);
        }
        if (loader == null || loader instanceof BuiltIn || name.startsWith("[")) {
            return findBuiltIn(name, loader != null && loader != PLATFORM);
        }
        return loader.loadClass(name);
    }

    /** For the runtime. */
    public static Class<?> findInLibrary(String name) throws ClassNotFoundException {
        return findBuiltIn(name, false);
    }

    private static Class<?> findLoadable(String name, ClassLoader loader) throws ClassNotFoundException {
        if (name.startsWith("[")) {
            return ArrayClass.named(name, loader);
        }
        Class<?> known = loader.findLoadedClass(name);
        return known != null ? known : loader.loadClass(name);
    }

    private static Class<?> findBuiltIn(String name, boolean ofApplication) throws ClassNotFoundException {
        Class<?> found = Parts.modules() && ofApplication ? ModuleLoader.findClass(name) : Classes.find(name);
        if (found != null && (ofApplication || found.getClassLoader() == null)) {
            return found;
        }
        // The message is the JVM's, since programs use it as a name. The advice shows in a stack trace.
        Error advice = new LinkageError("if the class exists, the program was built without it" + Classes.advice(name));
        if (Classes.ADVISES_BY_CAUSE) {
            throw new ClassNotFoundException(name, advice);
        }
        ClassNotFoundException missing = new ClassNotFoundException(name);
        missing.addSuppressed(advice);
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
            Class<?> known = Build.LOADS_CLASSES ? findLoadedClass(name) : null;
            return known != null ? known : findBuiltIn(name, this == SYSTEM);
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
