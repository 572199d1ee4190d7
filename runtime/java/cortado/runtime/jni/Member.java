package cortado.runtime.jni;

import cortado.runtime.Address;
import cortado.runtime.Classes;
import cortado.runtime.Metadata;
import java.lang.reflect.Members;
import java.lang.reflect.Modifier;
import java.util.HashMap;

/** A field or method. Its {@code jfieldID} or {@code jmethodID} is a global reference to this that is never deleted. */
final class Member {
    static final String CONSTRUCTOR = "<init>";

    /** Under each class that it was asked of, and the one that declares it. */
    private static final HashMap<String, Member> KNOWN = new HashMap<>();

    final Class<?> holder;

    /** Its declaration in the {@link Metadata}. */
    final int record;

    final int modifiers;
    final Address id;

    /** A field's offset, or its address if it is static. */
    final long offset;

    /** The first letter of the descriptor of each of a method's parameters. */
    final byte[] kinds;

    private final int invoker;

    private Member(Class<?> holder, int record, String descriptor) {
        this.holder = holder;
        this.record = record;
        modifiers = Metadata.item(record, Metadata.MODIFIERS);
        boolean isMethod = descriptor.startsWith("(");
        offset = isMethod ? 0 : Members.offsetAt(holder, record);
        invoker = isMethod ? Members.targetOf(holder, record, Metadata.TARGET) : 0;
        kinds = isMethod ? kindsOf(descriptor) : null;
        id = Handles.global(this);
    }

    /** Looks in a class and its supertypes. The descriptor tells a method from a field. */
    static Member find(Class<?> type, String name, String descriptor, boolean isStatic) {
        String key = key(type, name, descriptor);
        Member member = known(key);
        if (member == null && (member = search(type, name, descriptor)) != null) {
            remember(key, member);
        }
        if (member == null || Modifier.isStatic(member.modifiers) != isStatic) {
            throw missing(type, name, descriptor.startsWith("("));
        }
        if (isStatic || name.equals(CONSTRUCTOR)) {
            Classes.initialize(member.holder);
        }
        return member;
    }

    static Member of(java.lang.reflect.Member reflected) {
        int record = Members.recordOf(reflected);
        return find(reflected.getDeclaringClass(), Metadata.text(record, Metadata.NAME),
                Metadata.text(record, Metadata.DESCRIPTOR), Modifier.isStatic(reflected.getModifiers()));
    }

    /** What the offset of a field counts from. */
    Object base(Object object) {
        return Modifier.isStatic(modifiers) ? null : java.util.Objects.requireNonNull(object);
    }

    /** Gives the boxed result. */
    Object call(Object receiver, Object[] arguments) throws Throwable {
        return Metadata.invoke(invoker, receiver, arguments);
    }

    /** The same, whatever overrides it. */
    Object callExactly(Object receiver, Object[] arguments) throws Throwable {
        if (Modifier.isAbstract(modifiers)) {
            throw new AbstractMethodError(Metadata.text(record, Metadata.NAME));
        }
        int exact = Metadata.item(record, Metadata.EXACT_TARGET);
        return Metadata.invoke(exact == 0 ? invoker : exact, receiver, arguments);
    }

    private static Member search(Class<?> type, String name, String descriptor) {
        int list = descriptor.startsWith("(") ? Metadata.METHODS : Metadata.FIELDS;
        int record = Members.find(type, list, name, descriptor);
        if (record != 0) {
            return declared(type, record, name, descriptor);
        }
        Class<?> parent = type.isInterface() ? Object.class : type.getSuperclass();
        if (parent == null || name.equals(CONSTRUCTOR)) {
            return null;
        }
        Member inherited = search(parent, name, descriptor);
        Class<?>[] interfaces = type.getInterfaces();
        for (int i = 0; i < interfaces.length && inherited == null; i++) {
            inherited = search(interfaces[i], name, descriptor);
        }
        return inherited;
    }

    private static synchronized Member declared(Class<?> holder, int record, String name, String descriptor) {
        String key = key(holder, name, descriptor);
        Member member = KNOWN.get(key);
        if (member == null) {
            KNOWN.put(key, member = new Member(holder, record, descriptor));
        }
        return member;
    }

    private static synchronized Member known(String key) {
        return KNOWN.get(key);
    }

    private static synchronized void remember(String key, Member member) {
        KNOWN.put(key, member);
    }

    private static String key(Class<?> type, String name, String descriptor) {
        return type.getName() + '.' + name + ':' + descriptor;
    }

    private static Error missing(Class<?> type, String name, boolean isMethod) {
        Error error = isMethod ? new NoSuchMethodError(name) : new NoSuchFieldError(name);
        if (!Metadata.has(type, isMethod ? Metadata.ALL_METHODS : Metadata.ALL_FIELDS)) {
            error.initCause(Classes.leftOut("some members of", type));
        }
        return error;
    }

    private static byte[] kindsOf(String descriptor) {
        byte[] kinds = new byte[descriptor.length()];
        int count = 0;
        for (int i = 1; descriptor.charAt(i) != ')'; i++) {
            kinds[count++] = (byte) descriptor.charAt(i);
            while (descriptor.charAt(i) == '[') {
                i++;
            }
            i = descriptor.charAt(i) == 'L' ? descriptor.indexOf(';', i) : i;
        }
        return java.util.Arrays.copyOf(kinds, count);
    }
}
