package cortado.runtime.vm;

import cortado.runtime.Classes;
import cortado.runtime.Texts;
import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Names;
import cortado.runtime.classfile.Strings;
import java.security.ProtectionDomain;

/** The classes that one loader has defined, or has given to loaded code (JVMS 5.3). Names are in internal form. */
public final class Namespace {
    private static final Namespace BOOT = new Namespace(null);

    /** Null for the JDK's classes. */
    public final ClassLoader loader;

    /** Whether the classes that it defines from now on run their assertions. */
    public boolean assertions;

    /** The latest that was made for this loader. */
    ProxyClass proxies;

    private final Names names = new Names();
    private Entry[] entries = new Entry[8];

    public Namespace(ClassLoader loader) {
        this.loader = loader;
    }

    static Namespace of(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null ? BOOT : loader.namespace();
    }

    /** Null unless the class has been loaded through this loader. */
    public synchronized Class<?> find(String name) {
        int number = names.find(name);
        return number < 0 ? null : entries[number].loaded;
    }

    /** @param expected the name that the class must have, with dots, or null */
    public Class<?> define(String expected, byte[] bytes, ProtectionDomain domain) {
        ClassFile file = ClassFile.read(bytes);
        String name = Strings.dotted(file.name);
        if (expected != null && !expected.equals(name)) {
            throw new NoClassDefFoundError(Texts.join(Strings.slashed(expected), " (wrong name: ", file.name, ")"));
        } else if (name.startsWith("java.")) {
            String packageName = name.substring(0, Strings.findLast(name, '.'));
            throw new SecurityException("Prohibited package name: ".concat(packageName));
        }
        Entry entry = entry(file.name);
        Thread earlier = entry.definer;
        if (earlier == Thread.currentThread()) {
            throw new ClassCircularityError(file.name);
        }
        entry.definer = Thread.currentThread();
        try {
            Class<?> type = new DefinedClass(this, file, domain).mirror;
            boolean isCompiled = loader == ClassLoader.getSystemClassLoader() && Classes.find(name) != null;
            if (isCompiled || !record(entry, type)) {
                throw new LinkageError("attempted duplicate class definition for ".concat(name));
            }
            return type;
        } finally {
            entry.definer = null;
        }
    }

    /** The class or array that a name means here. */
    public Class<?> load(String name) {
        if (Descriptors.isArray(name)) {
            return ArrayClass.of(ofType(name, 1));
        }
        Class<?> type = find(name);
        if (type != null) {
            return type;
        }
        String dotted = Strings.dotted(name);
        try {
            type = loader == null ? ClassLoader.findInLibrary(dotted) : loader.loadClass(dotted);
        } catch (ClassNotFoundException missing) {
            throw Errors.missingClass(name, missing);
        }
        if (type == null || !type.getName().equals(dotted)) {
            throw new NoClassDefFoundError(name);
        }
        return adopt(name, type);
    }

    /** The type whose descriptor starts at an index. */
    public Class<?> ofType(String descriptor, int at) {
        char first = descriptor.charAt(at);
        return Descriptors.isReference(first) ? load(Descriptors.className(descriptor, at)) : Classes.primitive(first);
    }

    /** Makes a name mean a class, unless another thread has been quicker. Gives the class that it means. */
    Class<?> adopt(String name, Class<?> type) {
        Entry entry = entry(name);
        record(entry, type);
        return entry.loaded;
    }

    /** Makes a name mean a class. It is an error if it means another. */
    void require(String name, Class<?> type) {
        Entry entry = entry(name);
        expect(entry, type);
        record(entry, type);
    }

    /** Sees to it that two classes mean the same by each name in a member's descriptor (JVMS 5.3.4). */
    static void constrain(Class<?> declarer, Class<?> user, String descriptor) {
        Namespace theirs = of(declarer);
        Namespace ours = of(user);
        for (int at = 0; at < descriptor.length() && theirs != ours; at++) {
            if (descriptor.charAt(at) == 'L') {
                String name = descriptor.substring(at + 1, at = Strings.find(descriptor, ';', at));
                // No loader can define such a class.
                if (!name.startsWith("java/")) {
                    tie(theirs.constrained(name), ours.constrained(name));
                }
            }
        }
    }

    /** Compiled code means the image's classes without ever loading them. */
    private Entry constrained(String name) {
        Entry entry = entry(name);
        boolean isBuiltIn = loader == null || loader == ClassLoader.getSystemClassLoader();
        Class<?> compiled = isBuiltIn ? Classes.find(Strings.dotted(name)) : null;
        if (compiled != null) {
            expect(entry, compiled);
        }
        return entry;
    }

    private synchronized Entry entry(String name) {
        int number = names.number(name);
        if (number == entries.length) {
            Entry[] fewer = entries;
            System.arraycopy(fewer, 0, entries = new Entry[2 * number], 0, number);
        }
        return entries[number] != null ? entries[number] : (entries[number] = new Entry());
    }

    /** Tells whether the name was free. */
    private synchronized boolean record(Entry entry, Class<?> type) {
        if (entry.loaded != null) {
            return false;
        }
        expect(entry, type);
        entry.loaded = type;
        return true;
    }

    private static synchronized void tie(Entry one, Entry other) {
        if (one.expected != null) {
            expect(other, one.expected);
        } else if (other.expected != null) {
            expect(one, other.expected);
        } else {
            Entry peer = one.peer;
            while (peer != one && peer != other) {
                peer = peer.peer;
            }
            if (peer != other) {
                peer = one.peer;
                one.peer = other.peer;
                other.peer = peer;
            }
        }
    }

    private static synchronized void expect(Entry entry, Class<?> type) {
        if (entry.expected != null && entry.expected != type) {
            throw new LinkageError("loader constraint violation: two classes are called ".concat(type.getName()));
        }
        for (Entry next; entry.expected == null; entry = next) {
            next = entry.peer;
            entry.expected = type;
            entry.peer = entry;
        }
    }

    private static final class Entry {
        Class<?> loaded;

        /** The only class that the name may come to mean. */
        Class<?> expected;

        /** Until that is known, the entries that must come to mean the same class form a ring. */
        Entry peer = this;

        /** A thread that is loading the supertypes of such a class. */
        Thread definer;
    }
}
