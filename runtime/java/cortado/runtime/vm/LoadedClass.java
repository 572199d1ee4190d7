package cortado.runtime.vm;

import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.annotation.Uninterruptible;
import cortado.runtime.ClassState;
import cortado.runtime.Classes;
import cortado.runtime.Exceptions;
import cortado.runtime.LoadedMirrors;
import cortado.runtime.classfile.Flags;

/** A class that was made while the program ran. By itself it is a lambda's. */
public class LoadedClass {
    static final Class<?>[] NO_CLASSES = {};

    private static final Routine[] NO_METHODS = {};
    private static final int FIRST_CACHE = 8;

    public final Namespace namespace;
    public Class<?> mirror;
    public Routine[] methods = NO_METHODS;

    /** Those that it names itself. */
    public Class<?>[] interfaces;

    /** For a lambda's, the class that has its call site. */
    Class<?> creator;

    Layout fields;
    Layout statics;

    /** The class of arrays of this one, once there is one. */
    Class<?> arrayType;

    /** What {@link Descriptions} has made for reflection, and which of that is the class's own record. */
    Object[] descriptions;

    volatile int description;

    private ClassState state;
    private volatile boolean isLinked;

    /** The methods that calls from compiled code and through interfaces have selected. Racing threads may lose some. */
    private Selected[] cache = new Selected[FIRST_CACHE];

    private int cached;

    LoadedClass(Namespace namespace) {
        this.namespace = namespace;
    }

    /** A class with instance fields of these types, and no class file. */
    LoadedClass(Namespace namespace, String name, int flags, Class<?> superclass, Class<?>[] interfaces, char[] types) {
        this(namespace);
        create(name, flags, superclass, interfaces, types, new char[0]);
    }

    /** Makes the mirror. The types are as for a {@link Layout}. */
    final void create(String name, int flags, Class<?> superclass, Class<?>[] interfaces, char[] types,
            char[] staticTypes) {
        Exports.requireExtensible(superclass);
        for (Class<?> implemented : interfaces) {
            Exports.requireExtensible(implemented);
        }
        this.interfaces = interfaces;
        fields = Layout.ofInstances(superclass, types);
        statics = Layout.ofStatics(staticTypes);
        mirror = LoadedMirrors.make(statics.end, statics.references, superclass, fields.references);
        mirror.describe(this, name, flags, (flags & Flags.INTERFACE) != 0 ? null : superclass, interfaces, fields.end);
        state = new ClassState(mirror);
    }

    /** Null unless it declares such a method. */
    Routine method(String name, String descriptor) {
        for (Routine method : methods) {
            if (method.matches(name, descriptor)) {
                return method;
            }
        }
        return null;
    }

    /** Null unless it declares such a field. */
    Variable field(String name, String descriptor) {
        return null;
    }

    public Class<?> nestHost() {
        return creator == null ? mirror : creator.loaded.nestHost();
    }

    /** Verifies the code of this class and of its supertypes (JVMS 5.4.1). */
    public final void link() {
        if (!isLinked) {
            link(mirror.getSuperclass());
            for (Class<?> implemented : interfaces) {
                link(implemented);
            }
            verify();
            isLinked = true;
        }
    }

    @Uninterruptible
    public final boolean isInitialized() {
        return state.isDone();
    }

    /** JVMS 5.5. */
    public final void initialize() {
        if (isInitialized()) {
            return;
        }
        link();
        if (state.begin()) {
            try {
                if (!mirror.isInterface()) {
                    Classes.initialize(mirror.getSuperclass());
                    initializeInterfaces(mirror);
                }
                runInitializer();
            } catch (Throwable failure) {
                Exceptions.raise(state.fail(failure));
            }
            state.finish();
        }
    }

    void verify() {}

    void runInitializer() {}

    /** The method that a call selects, if it has been {@link #remember}ed under this key; else null. */
    @NoStackCheck
    @Unchecked
    final Routine recall(Object key, int hash) {
        Selected[] all = cache;
        for (Selected known = all[hash & all.length - 1]; known != null; known = known.next) {
            if (known.key == key) {
                return known.method;
            }
        }
        return null;
    }

    final Routine remember(Object key, int hash, Routine method) {
        if (++cached > 2 * cache.length) {
            cache = new Selected[4 * cache.length];
            cached = 1;
        }
        Selected[] all = cache;
        all[hash & all.length - 1] = new Selected(key, method, all[hash & all.length - 1]);
        return method;
    }

    private static void link(Class<?> type) {
        if (type != null && type.loaded != null) {
            type.loaded.link();
        }
    }

    private static void initializeInterfaces(Class<?> type) {
        for (Class<?> implemented : type.nearInterfaces()) {
            initializeInterfaces(implemented);
            if (implemented.loaded == null ? Exports.hasDefaults(implemented) : implemented.loaded.hasDefaults()) {
                Classes.initialize(implemented);
            }
        }
    }

    private boolean hasDefaults() {
        for (Routine method : methods) {
            if (!method.is(Flags.ABSTRACT | Flags.STATIC)) {
                return true;
            }
        }
        return false;
    }

    private static final class Selected {
        final Object key;
        final Routine method;
        final Selected next;

        Selected(Object key, Routine method, Selected next) {
            this.key = key;
            this.method = method;
            this.next = next;
        }
    }
}
