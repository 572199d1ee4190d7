package cortado.runtime.vm;

/** What a new class inherits. */
public final class Supertypes {
    /** Some code follows interfaces by recursion. */
    private static final int MOST_INTERFACES = 1024;

    private Supertypes() {}

    /** Each interface of a class once, from its superclass, which may be null, and the interfaces that it names. */
    public static Class<?>[] interfaces(Class<?> parent, Class<?>[] direct) {
        Class<?>[] all = parent == null ? LoadedClass.NO_CLASSES : parent.allInterfaces();
        for (Class<?> named : direct) {
            all = with(all, named);
            for (Class<?> inherited : named.allInterfaces()) {
                all = with(all, inherited);
            }
        }
        return all;
    }

    private static Class<?>[] with(Class<?>[] types, Class<?> added) {
        for (Class<?> type : types) {
            if (type == added) {
                return types;
            }
        }
        if (types.length == MOST_INTERFACES) {
            throw new LinkageError("a class has more than 1024 interfaces");
        }
        Class<?>[] more = new Class<?>[types.length + 1];
        System.arraycopy(types, 0, more, 0, types.length);
        more[types.length] = added;
        return more;
    }
}
