package java.lang.reflect;

import static cortado.runtime.Metadata.ANNOTATIONS;
import static cortado.runtime.Metadata.DESCRIPTOR;
import static cortado.runtime.Metadata.EXCEPTIONS;
import static cortado.runtime.Metadata.MODIFIERS;
import static cortado.runtime.Metadata.NAME;
import static cortado.runtime.Metadata.PARAMETER_ANNOTATIONS;
import static cortado.runtime.Metadata.SIGNATURE;
import static cortado.runtime.Metadata.bytes;
import static cortado.runtime.Metadata.item;
import static cortado.runtime.Metadata.text;

import cortado.annotation.Needs;
import cortado.runtime.Classes;
import cortado.runtime.Metadata;
import cortado.runtime.Parts;
import cortado.runtime.Supplements;
import java.util.ArrayList;
import java.util.List;
import jdk.internal.access.JavaLangReflectAccess;

/** Makes the JDK's objects for members from the image's {@link Metadata}. Each has its record as its slot. */
public final class Members {
    @SuppressWarnings("exports")
    public static final JavaLangReflectAccess ACCESS = new ReflectAccess();

    private Members() {}

    public static Field[] fields(Class<?> holder, boolean publicOnly) {
        List<Field> fields = new ArrayList<>();
        for (int record : records(holder, Metadata.FIELDS, publicOnly)) {
            fields.add(field(holder, record));
        }
        return fields.toArray(new Field[fields.size()]);
    }

    public static Method[] methods(Class<?> holder, boolean publicOnly) {
        List<Method> methods = new ArrayList<>();
        for (int record : records(holder, Metadata.METHODS, publicOnly)) {
            if (!isConstructor(record)) {
                methods.add(method(holder, record));
            }
        }
        return methods.toArray(new Method[methods.size()]);
    }

    @SuppressWarnings("unchecked")
    public static <T> Constructor<T>[] constructors(Class<T> holder, boolean publicOnly) {
        List<Constructor<T>> constructors = new ArrayList<>();
        for (int record : records(holder, Metadata.METHODS, publicOnly)) {
            if (isConstructor(record)) {
                constructors.add(constructor(holder, record));
            }
        }
        return constructors.toArray((Constructor<T>[]) new Constructor<?>[constructors.size()]);
    }

    public static Field field(Class<?> holder, int record) {
        int modifiers = item(record, MODIFIERS);
        boolean isFixed = Modifier.isFinal(modifiers) && (Modifier.isStatic(modifiers) || holder.isRecord());
        return new Field(holder, text(record, NAME).intern(), Classes.ofType(holder, text(record, DESCRIPTOR), 0),
                modifiers, isFixed, record, text(record, SIGNATURE), bytes(record, ANNOTATIONS));
    }

    public static Method method(Class<?> holder, int record) {
        String descriptor = text(record, DESCRIPTOR);
        return new Method(holder, text(record, NAME).intern(), Classes.ofParameters(holder, descriptor),
                Classes.ofResult(holder, descriptor), Classes.listed(holder, item(record, EXCEPTIONS)),
                item(record, MODIFIERS), record, text(record, SIGNATURE), bytes(record, ANNOTATIONS),
                bytes(record, PARAMETER_ANNOTATIONS), bytes(record, Metadata.DEFAULT_VALUE));
    }

    /** A copy of a constructor that shares no accessor with it. */
    public static <T> Constructor<T> detach(Constructor<T> original) {
        return constructor(original.getDeclaringClass(), original.getSlot());
    }

    @Needs("record-components")
    public static RecordComponent[] components(Class<?> holder) {
        int[] records = records(holder, Metadata.COMPONENTS, false);
        RecordComponent[] components = new RecordComponent[records.length];
        for (int i = 0; i < records.length; i++) {
            components[i] = RecordComponentPatch.of(holder, records[i]);
        }
        return components;
    }

    /** The record of a member in one of a class's lists; 0 if there is none. A null descriptor matches any. */
    public static int find(Class<?> holder, int list, String name, String descriptor) {
        for (int record : records(holder, list, false)) {
            if (text(record, NAME).equals(name) && (descriptor == null || text(record, DESCRIPTOR).equals(descriptor))) {
                return record;
            }
        }
        return 0;
    }

    /** The offset of an instance field, or the address of a static one. It works at build time for the former. */
    public static long offsetOf(Class<?> holder, String name) {
        int record = find(holder, Metadata.FIELDS, name, null);
        if (record == 0) {
            throw new InternalError(name);
        }
        return offsetAt(holder, record);
    }

    public static long offsetOf(Field field) {
        return offsetAt(field.getDeclaringClass(), recordOf(field));
    }

    public static int recordOf(Member member) {
        return member instanceof Field ? ((FieldPatch) (Object) member).slot
                : member instanceof Method ? ((MethodPatch) (Object) member).slot : ((Constructor<?>) member).getSlot();
    }

    /** The target at a position of a member's record, which must have one. */
    public static int targetOf(Class<?> holder, int record, int position) {
        if (item(record, position) == 0) {
            throw Classes.leftOut("access to " + text(record, NAME) + " in", holder);
        }
        return item(record, position);
    }

    @Needs("field-access")
    public static long offsetAt(Class<?> holder, int record) {
        int target = targetOf(holder, record, Metadata.TARGET);
        return Modifier.isStatic(item(record, MODIFIERS)) ? Metadata.target(target).toLong() : target;
    }

    public static <T> Constructor<T> constructor(Class<T> holder, int record) {
        return new Constructor<>(holder, Classes.ofParameters(holder, text(record, DESCRIPTOR)),
                Classes.listed(holder, item(record, EXCEPTIONS)), item(record, MODIFIERS), record,
                text(record, SIGNATURE), bytes(record, ANNOTATIONS), bytes(record, PARAMETER_ANNOTATIONS));
    }

    private static boolean isConstructor(int record) {
        return text(record, NAME).equals("<init>");
    }

    private static int[] records(Class<?> holder, int position, boolean publicOnly) {
        if (Parts.modules() && Supplements.exist(holder)) {
            return Supplements.members(holder, position, publicOnly);
        }
        int list = Metadata.of(holder, position);
        int[] records = new int[Metadata.count(list)];
        int count = 0;
        for (int i = 0; i < records.length; i++) {
            if (!publicOnly || Modifier.isPublic(item(item(list, i), MODIFIERS))) {
                records[count++] = item(list, i);
            }
        }
        return java.util.Arrays.copyOf(records, count);
    }
}
