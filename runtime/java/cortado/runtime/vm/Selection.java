package cortado.runtime.vm;

import cortado.annotation.NoStackCheck;
import cortado.annotation.Unchecked;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Strings;

/** Finds the method that a virtual call runs (JVMS 5.4.6). */
public final class Selection {
    private static final int VISIBLE = Flags.PUBLIC | Flags.PROTECTED;

    private Selection() {}

    /**
     * What compiled code calls for a receiver of a loaded class.
     *
     * @param selector the method's name and descriptor, and before them the package if it is private to that
     */
    @NoStackCheck
    @Unchecked
    static Routine forCompiledCall(Object receiver, String selector, int hash, Class<?> holder) {
        Routine known = receiver.getClass().loaded.recall(selector, hash);
        return known != null ? known : forFirstCall(receiver.getClass(), selector, hash, holder);
    }

    static boolean canVary(Routine method) {
        return !method.is(Flags.STATIC | Flags.PRIVATE | Flags.FINAL) && method.name.charAt(0) != '<'
                && (method.holder.accessFlags & Flags.FINAL) == 0;
    }

    static Routine select(Class<?> type, Routine resolved) {
        Routine chosen = overrider(type, resolved);
        if (chosen == null) {
            chosen = inherited(type, resolved.name, resolved.descriptor);
        }
        if (chosen == null || chosen.is(Flags.ABSTRACT) || chosen instanceof CompiledMethod && chosen.entry.isZero()) {
            return new Failing(type, resolved.name, resolved.descriptor, Flags.ABSTRACT);
        }
        Namespace.constrain(resolved.holder, chosen.holder, resolved.descriptor);
        return chosen;
    }

    /** Null unless the class itself declares such a method. */
    static Routine declared(Class<?> type, String name, String descriptor) {
        return type.loaded != null ? type.loaded.method(name, descriptor) : Exports.method(type, name, descriptor);
    }

    /** The one default among the most specific methods of a type's interfaces, or else any of them, or null. */
    static Routine inherited(Class<?> type, String name, String descriptor) {
        Class<?>[] interfaces = type.allInterfaces();
        Routine[] found = new Routine[interfaces.length];
        for (int i = 0; i < found.length; i++) {
            Routine method = declared(interfaces[i], name, descriptor);
            found[i] = method == null || method.is(Flags.STATIC | Flags.PRIVATE) ? null : method;
        }
        Routine chosen = null;
        for (Routine method : found) {
            if (method == null || isOverridden(method, found) || chosen != null && method.is(Flags.ABSTRACT)) {
                continue;
            }
            boolean conflicts = chosen != null && !chosen.is(Flags.ABSTRACT);
            chosen = conflicts ? new Failing(method.holder, name, descriptor, Flags.PUBLIC) : method;
        }
        return chosen;
    }

    /** Whether they are in one run-time package. */
    static boolean sharePackage(Class<?> one, Class<?> other) {
        return one.getClassLoader() == other.getClassLoader() && sharePackage(one.getName(), other.getName(), '.');
    }

    static boolean sharePackage(String one, String other, char separator) {
        int end = Strings.findLast(one, separator);
        return end == Strings.findLast(other, separator) && one.startsWith(other.substring(0, end + 1));
    }

    private static Routine forFirstCall(Class<?> type, String selector, int hash, Class<?> holder) {
        int name = Strings.find(selector, '.', 0) + 1;
        int descriptor = Strings.find(selector, '(', name);
        int flags = name == 0 ? Flags.PUBLIC : 0;
        String method = selector.substring(name, descriptor);
        Routine named = new Failing(holder, method, selector.substring(descriptor), flags);
        return type.loaded.remember(selector, hash, select(type, named));
    }

    /** The last method of a class or its superclasses that overrides one, which may be through another (JVMS 5.4.5). */
    private static Routine overrider(Class<?> type, Routine resolved) {
        if (type == null) {
            return null;
        }
        Routine own = declared(type, resolved.name, resolved.descriptor);
        boolean isCandidate = own != null && !own.is(Flags.STATIC | Flags.PRIVATE);
        if (isCandidate && isOpenTo(resolved, type)) {
            return own;
        }
        Routine above = overrider(type.getSuperclass(), resolved);
        return isCandidate && above != null && isOpenTo(above, type) ? own : above;
    }

    private static boolean isOpenTo(Routine method, Class<?> subclass) {
        return method.is(VISIBLE) || sharePackage(method.holder, subclass);
    }

    private static boolean isOverridden(Routine method, Routine[] others) {
        for (Routine other : others) {
            if (other != null && other != method && method.holder.isSupertypeOf(other.holder)) {
                return true;
            }
        }
        return false;
    }
}
