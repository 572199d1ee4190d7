package cortado.runtime.vm;

import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Strings;

/** How a loaded class was declared in its source (JVMS 4.7.6, 4.7.7). */
public final class Nesting {
    static final int ROW_BYTES = 8;

    // A row of InnerClasses, after the index of the class itself.
    static final int OUTER = 2;
    private static final int NAME = 4;
    private static final int FLAGS = 6;

    private Nesting() {}

    public static String simpleName(Class<?> type) {
        if (type.isArray()) {
            return type.getComponentType().getSimpleName().concat("[]");
        }
        return ownName(type);
    }

    /** The simple name of a class that is not an array. */
    static String ownName(Class<?> type) {
        int row = rowOf(type);
        if (row == 0) {
            return type.getName().substring(Strings.findLast(type.getName(), '.') + 1);
        }
        ClassFile file = DefinedClass.of(type).file;
        return file.u2(row + NAME) == 0 ? "" : file.pool.utf8(file.u2(row + NAME));
    }

    public static int modifiers(Class<?> type) {
        if (type.isArray()) {
            int visibility = type.getComponentType().getModifiers() & (Flags.PUBLIC | Flags.PRIVATE | Flags.PROTECTED);
            return visibility | Flags.FINAL | Flags.ABSTRACT;
        }
        int row = rowOf(type);
        return row == 0 ? type.accessFlags : DefinedClass.of(type).file.u2(row + FLAGS) & ~Flags.SUPER;
    }

    public static boolean isRecord(Class<?> type) {
        DefinedClass defined = DefinedClass.of(type);
        return defined != null && defined.file.superName.equals("java/lang/Record")
                && defined.file.attribute("Record") != 0;
    }

    public static Class<?> declaringClass(Class<?> type) {
        int row = rowOf(type);
        return row == 0 ? null : classAt(DefinedClass.of(type), row + OUTER);
    }

    public static Class<?> enclosingClass(Class<?> type) {
        DefinedClass defined = DefinedClass.of(type);
        int attribute = defined == null ? 0 : defined.file.attribute("EnclosingMethod");
        return attribute == 0 ? declaringClass(type) : classAt(defined, attribute);
    }

    /** The class's own row of its InnerClasses, or 0. */
    private static int rowOf(Class<?> type) {
        DefinedClass defined = DefinedClass.of(type);
        int table = defined == null ? 0 : defined.file.attribute("InnerClasses");
        for (int i = table == 0 ? 0 : defined.file.u2(table); --i >= 0; ) {
            int row = table + 2 + i * ROW_BYTES;
            if (defined.file.pool.className(defined.file.u2(row)).equals(defined.file.name)) {
                return row;
            }
        }
        return 0;
    }

    private static Class<?> classAt(DefinedClass defined, int offset) {
        int index = defined.file.u2(offset);
        return index == 0 ? null : defined.namespace.load(defined.file.pool.className(index));
    }
}
