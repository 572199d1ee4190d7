package cortado.runtime.verify;

import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Member;

/** The class in hand among the others, and the checks of its supertypes (JVMS 5.3.5). */
final class Lineage {
    private static final int MOST_SUPERCLASSES = 500;
    private static final int NOT_VIRTUAL = Flags.PRIVATE | Flags.STATIC;

    private final ClassFile file;
    private final Hierarchy hierarchy;

    Lineage(ClassFile file, Hierarchy hierarchy) {
        this.file = file;
        this.hierarchy = hierarchy;
    }

    boolean isInterface(String name) {
        return ((name.equals(file.name) ? file.flags : hierarchy.flags(name)) & Flags.INTERFACE) != 0;
    }

    String superName(String name) {
        return name.equals(file.name) ? file.superName : hierarchy.superName(name);
    }

    /** Whether a member that is named through a superclass is protected, and of another package (JVMS 4.10.1.8). */
    boolean isProtected(String named, String member, String descriptor) {
        boolean isReached = false;
        for (String holder = file.superName; holder != null; holder = superName(holder)) {
            isReached |= holder.equals(named);
            int flags = isReached ? hierarchy.memberFlags(holder, member, descriptor) : Hierarchy.ABSENT;
            if (flags != Hierarchy.ABSENT) {
                return (flags & Flags.PROTECTED) != 0 && !hierarchy.isInSamePackage(holder);
            }
        }
        return false;
    }

    void check() {
        for (String name : file.interfaces) {
            checkSupertype(name, Flags.INTERFACE);
        }
        if (file.superName != null) {
            checkSupertype(file.superName, 0);
        }
        int depth = 0;
        for (String holder = file.superName; holder != null; holder = superName(holder)) {
            if (++depth > MOST_SUPERCLASSES) {
                throw new LinkageError(explain(holder, "is too far above it", ""));
            }
            requireOther(holder);
            for (Member method : file.methods) {
                if ((method.flags & NOT_VIRTUAL) == 0 && isFinalIn(holder, method)) {
                    throw new IncompatibleClassChangeError(explain(holder, "has the final method ", method.name));
                }
            }
        }
    }

    private void checkSupertype(String name, int kind) {
        requireOther(name);
        int flags = hierarchy.flags(name);
        String problem = null;
        if ((flags & Flags.INTERFACE) != kind) {
            problem = kind == 0 ? "is an interface" : "is not an interface";
        } else if ((flags & Flags.FINAL) != 0) {
            problem = "is final";
        } else if (hierarchy.isSealed(name) && !(hierarchy.permits(name, file.name) && isVisible(file.flags, name))) {
            problem = "is sealed";
        }
        if (problem != null) {
            throw new IncompatibleClassChangeError(explain(name, problem, ""));
        }
        if (!isVisible(flags, name)) {
            throw new IllegalAccessError(explain(name, "is not public", ""));
        }
    }

    private void requireOther(String supertype) {
        if (supertype.equals(file.name)) {
            throw new ClassCircularityError(supertype);
        }
    }

    private boolean isFinalIn(String holder, Member method) {
        int flags = hierarchy.memberFlags(holder, method.name, method.descriptor);
        return flags != Hierarchy.ABSENT
                && (flags & (Flags.FINAL | NOT_VIRTUAL)) == Flags.FINAL
                && ((flags & Flags.PROTECTED) != 0 || isVisible(flags, holder));
    }

    /** Whether something with these flags can be seen between the class in hand and the {@code other}. */
    private boolean isVisible(int flags, String other) {
        return (flags & Flags.PUBLIC) != 0 || hierarchy.isInSamePackage(other);
    }

    private String explain(String supertype, String problem, String member) {
        return file.name + ": its supertype " + supertype + " " + problem + member;
    }
}
