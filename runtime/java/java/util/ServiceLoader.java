package java.util;

import cortado.annotation.Inline;
import cortado.annotation.Reflects;
import cortado.annotation.Subject;
import cortado.runtime.Build;
import cortado.runtime.Classes;
import cortado.runtime.ModuleLoader;
import cortado.runtime.Parts;
import cortado.runtime.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Finds providers in the image's lists under {@code META-INF/services}. The compiler adds those of the JDK's modules.
 * A program that can define classes also reads the lists of its own loaders.
 */
public final class ServiceLoader<S> implements Iterable<S> {
    private final Class<S> service;
    private final boolean includesApplication;

    /** Null unless it is a loader that the program made, and may define providers. */
    private final ClassLoader loader;

    /** The instances that iteration has made so far. */
    private final List<S> made = new ArrayList<>();

    private List<String> names;

    public interface Provider<S> extends Supplier<S> {
        Class<? extends S> type();
    }

    private ServiceLoader(Class<S> service, boolean includesApplication, ClassLoader loader) {
        this.service = Objects.requireNonNull(service);
        this.includesApplication = includesApplication;
        this.loader = Build.LOADS_CLASSES && includesApplication && loader != ClassLoader.getSystemClassLoader() ? loader : null;
    }

    @Reflects(Subject.SERVICES)
    public static <S> ServiceLoader<S> load(Class<S> service) {
        return new ServiceLoader<>(service, true, Build.LOADS_CLASSES ? Thread.currentThread().getContextClassLoader() : null);
    }

    @Reflects(Subject.SERVICES)
    public static <S> ServiceLoader<S> load(Class<S> service, ClassLoader loader) {
        return new ServiceLoader<>(service, loader != ClassLoader.getPlatformClassLoader(), loader);
    }

    @Reflects(Subject.SERVICES)
    public static <S> ServiceLoader<S> loadInstalled(Class<S> service) {
        return new ServiceLoader<>(service, false, null);
    }

    @Override
    public Iterator<S> iterator() {
        return new Iterator<>() {
            private int position;

            @Override
            public boolean hasNext() {
                return position < names().size();
            }

            @Override
            public S next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                while (made.size() <= position) {
                    made.add(null);
                }
                int index = position++;
                if (made.get(index) == null) {
                    made.set(index, provider(names.get(index)).get());
                }
                return made.get(index);
            }
        };
    }

    public Stream<Provider<S>> stream() {
        return names().stream().map(this::provider);
    }

    public Optional<S> findFirst() {
        Iterator<S> providers = iterator();
        return providers.hasNext() ? Optional.of(providers.next()) : Optional.empty();
    }

    public void reload() {
        made.clear();
        if (hasOwnLoader()) {
            names = null;
        }
    }

    @Override
    public String toString() {
        return "java.util.ServiceLoader[" + service.getName() + "]";
    }

    @Inline
    private boolean hasOwnLoader() {
        return Build.LOADS_CLASSES && loader != null;
    }

    private List<String> names() {
        if (names == null) {
            names = new ArrayList<>();
            String resource = "META-INF/services/" + service.getName();
            for (InputStream list : Resources.open(resource)) {
                // A loader decides for itself whether it shows the application's lists.
                addAll(list, includesApplication && !hasOwnLoader());
            }
            if (hasOwnLoader()) {
                addFromLoader(resource);
            }
        }
        return names;
    }

    private void addFromLoader(String resource) {
        try {
            for (Enumeration<URL> lists = loader.getResources(resource); lists.hasMoreElements(); ) {
                URLConnection connection = lists.nextElement().openConnection();
                // A cached jar would stay open after its loader is closed.
                connection.setUseCaches(false);
                try (InputStream list = connection.getInputStream()) {
                    addAll(list, true);
                }
            }
        } catch (IOException unreadable) {
            throw failure("Error accessing configuration file", unreadable);
        }
    }

    /** @param takesAny whether providers count that are not the JDK's */
    private void addAll(InputStream list, boolean takesAny) {
        for (StringTokenizer lines = new StringTokenizer(read(list), "\r\n"); lines.hasMoreTokens(); ) {
            String line = lines.nextToken();
            String name = line.substring(0, (line + "#").indexOf('#')).trim();
            Class<?> type = Classes.find(name);
            boolean isInstalled = type != null && type.getClassLoader() == null;
            if (!name.isEmpty() && !names.contains(name) && (takesAny || isInstalled)) {
                names.add(name);
            }
        }
    }

    private String read(InputStream list) {
        try {
            return new String(list.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException unreadable) {
            throw failure("Error accessing configuration file", unreadable);
        }
    }

    private Provider<S> provider(String name) {
        Class<?> type = hasOwnLoader() ? findInLoader(name) : Parts.modules() ? findInModules(name) : Classes.find(name);
        if (type == null) {
            throw failure("Provider " + name + " not found", null);
        }
        if (!service.isAssignableFrom(type)) {
            throw failure(name + " not a subtype", null);
        }
        return new Provider<>() {
            @Override
            public Class<? extends S> type() {
                return type.asSubclass(service);
            }

            @Override
            public S get() {
                try {
                    Constructor<? extends S> constructor = type().getConstructor();
                    constructor.setAccessible(true);
                    return constructor.newInstance();
                } catch (InvocationTargetException wrapped) {
                    throw failure("Provider " + name + " could not be instantiated", wrapped.getCause());
                } catch (ReflectiveOperationException unusable) {
                    throw failure(name + " Unable to get public no-arg constructor", unusable);
                }
            }
        };
    }

    private Class<?> findInLoader(String name) {
        try {
            return loader.loadClass(name);
        } catch (ClassNotFoundException missing) {
            return null;
        }
    }

    private Class<?> findInModules(String name) {
        try {
            return ModuleLoader.findClass(name);
        } catch (ClassNotFoundException | LinkageError refused) {
            throw failure("Provider " + name + " could not be loaded", refused);
        }
    }

    private ServiceConfigurationError failure(String message, Throwable cause) {
        return new ServiceConfigurationError(service.getName() + ": " + message, cause);
    }
}
