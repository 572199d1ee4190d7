package java.util;

import cortado.annotation.Reflects;
import cortado.annotation.Subject;
import cortado.runtime.Classes;
import cortado.runtime.ModuleLoader;
import cortado.runtime.Parts;
import cortado.runtime.Resources;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.nio.charset.StandardCharsets;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Finds providers in the image's lists under {@code META-INF/services}. The compiler adds those of the JDK's modules. */
public final class ServiceLoader<S> implements Iterable<S> {
    private final Class<S> service;
    private final boolean includesApplication;

    /** The instances that iteration has made so far. */
    private final List<S> made = new ArrayList<>();

    private List<String> names;

    public interface Provider<S> extends Supplier<S> {
        Class<? extends S> type();
    }

    private ServiceLoader(Class<S> service, boolean includesApplication) {
        this.service = Objects.requireNonNull(service);
        this.includesApplication = includesApplication;
    }

    @Reflects(Subject.SERVICES)
    public static <S> ServiceLoader<S> load(Class<S> service) {
        return new ServiceLoader<>(service, true);
    }

    @Reflects(Subject.SERVICES)
    public static <S> ServiceLoader<S> load(Class<S> service, ClassLoader loader) {
        return new ServiceLoader<>(service, loader != ClassLoader.getPlatformClassLoader());
    }

    @Reflects(Subject.SERVICES)
    public static <S> ServiceLoader<S> loadInstalled(Class<S> service) {
        return new ServiceLoader<>(service, false);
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
    }

    @Override
    public String toString() {
        return "java.util.ServiceLoader[" + service.getName() + "]";
    }

    private List<String> names() {
        if (names == null) {
            names = new ArrayList<>();
            for (InputStream list : Resources.open("META-INF/services/" + service.getName())) {
                for (StringTokenizer lines = new StringTokenizer(read(list), "\r\n"); lines.hasMoreTokens(); ) {
                    String line = lines.nextToken();
                    add(line.substring(0, (line + "#").indexOf('#')).trim());
                }
            }
        }
        return names;
    }

    private void add(String name) {
        Class<?> type = Classes.find(name);
        boolean isInstalled = type != null && type.getClassLoader() == null;
        if (!name.isEmpty() && !names.contains(name) && (includesApplication || isInstalled)) {
            names.add(name);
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
        Class<?> type = Parts.modules() ? findInModules(name) : Classes.find(name);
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
