package cortado.runtime.vm;

import cortado.annotation.Needs;
import cortado.runtime.Address;
import cortado.runtime.LoadedMirrors;
import cortado.runtime.Metadata;
import cortado.runtime.Texts;
import cortado.runtime.classfile.Attributes;
import cortado.runtime.classfile.ClassFile;
import cortado.runtime.classfile.Flags;
import cortado.runtime.classfile.Member;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.function.ToIntFunction;

/**
 * The {@link Metadata} of a loaded class, made when reflection first asks for it. An item is an object in an array that
 * the class keeps. It is named by a negative number, which has the class's tag above its index.
 */
public final class Descriptions {
    private static final int INDEX_BITS = 16;
    private static final int TAGS = (1 << 15) - 1;
    private static final int WHOLE =
            Metadata.ALL_FIELDS | Metadata.ALL_METHODS | Metadata.ALL_CONSTRUCTORS | Metadata.ALLOCATABLE;

    /** In the order that a declaration's record has them. */
    private static final String[] ANNOTATIONS = {
        "RuntimeVisibleAnnotations", "RuntimeVisibleParameterAnnotations",
        "AnnotationDefault", "RuntimeVisibleTypeAnnotations",
    };

    private static int lastTag;

    private final ArrayList<Object> items = new ArrayList<>();
    private final int first;
    private ClassFile file;

    private Descriptions(int tag) {
        first = Integer.MIN_VALUE | tag << INDEX_BITS;
    }

    /** The record of a class. */
    @Needs("loaded-reflection")
    public static int of(LoadedClass type) {
        return type.description != 0 ? type.description : describe(type);
    }

    /** A record as an {@code int[]}, a text, or bytes. */
    public static Object get(int item) {
        return LoadedMirrors.withTag(item >> INDEX_BITS & TAGS).loaded.descriptions[item & (1 << INDEX_BITS) - 1];
    }

    /** The address of a static field. */
    public static Address addressOf(int target) {
        Variable field = (Variable) get(target);
        return Address.of(field.statics).plus(Address.of(field.offset));
    }

    public static Object invoke(int target, Object receiver, Object[] arguments) {
        Target called = (Target) get(target);
        Routine method = called.method;
        if (!called.isExact && Selection.canVary(method)) {
            LoadedClass type = receiver.getClass().loaded;
            Routine known = type.recall(called, target);
            method = known != null ? known : type.remember(called, target, Selection.select(type.mirror, method));
        }
        return Boxed.invoke(method, receiver, arguments);
    }

    /** What an enum's {@code values} gives; null if the class is not an enum. */
    public static Object enumConstants(Class<?> type) {
        String descriptor = Texts.join("()[L", type.getName().replace('.', '/'), ";");
        Routine values = type.isEnum() ? type.loaded.method("values", descriptor) : null;
        if (values == null || !values.is(Flags.STATIC)) {
            return null;
        }
        type.loaded.initialize();
        return Stack.open(values).callForReference(values);
    }

    private static synchronized int describe(LoadedClass type) {
        if (type.description == 0) {
            int tries = 0;
            while (LoadedMirrors.withTag(lastTag = lastTag % TAGS + 1) != null) {
                require(++tries < TAGS);
            }
            Descriptions made = new Descriptions(lastTag);
            int record = made.add(type instanceof DefinedClass defined ? made.ofClass(defined) : new int[] {WHOLE});
            type.descriptions = made.items.toArray();
            LoadedMirrors.setTag(type.mirror, lastTag);
            type.description = record;
        }
        return type.description;
    }

    private static void require(boolean hasRoom) {
        if (!hasRoom) {
            throw new OutOfMemoryError("too many loaded classes or members for reflection");
        }
    }

    private int add(Object item) {
        if (item == null) {
            return 0;
        }
        require(items.size() < 1 << INDEX_BITS);
        items.add(item);
        return first + items.size() - 1;
    }

    private int[] ofClass(DefinedClass type) {
        file = type.file;
        int[] fields = new int[file.fields.length];
        for (int i = 0; i < fields.length; i++) {
            Variable field = type.fieldAt(i);
            fields[i] = ofMember(file.fields[i], field.is(Flags.STATIC) ? add(field) : (int) field.offset, 0);
        }
        int[] methods = new int[file.methods.length];
        int count = 0;
        for (int i = 0; i < methods.length; i++) {
            if (!file.methods[i].name.equals("<clinit>")) {
                int target = add(new Target(type.methods[i], false));
                methods[count++] = ofMember(file.methods[i], target, add(new Target(type.methods[i], true)));
            }
        }
        int enclosing = file.attribute("EnclosingMethod");
        int method = enclosing == 0 ? 0 : file.u2(enclosing + 2);
        int[] record = new int[Metadata.NEST + 1];
        record[Metadata.FLAGS] = count < methods.length ? WHOLE | Metadata.HAS_INITIALIZER : WHOLE;
        record[Metadata.FIELDS] = add(fields);
        record[Metadata.METHODS] = add(Arrays.copyOf(methods, count));
        record[Metadata.OWN] = declaration(file.name, null, file.flags, file::attribute, 0, 0);
        record[Metadata.COMPONENTS] = components(file.attribute("Record"));
        record[Metadata.ENCLOSING_METHOD] = method == 0 ? 0 : texts(file.pool.nameAndType(method));
        record[Metadata.MEMBER_CLASSES] = memberClasses(file.attribute("InnerClasses"));
        record[Metadata.PERMITTED] = file.permitted == null ? 0 : texts(file.permitted);
        record[Metadata.NEST] = texts(file.nestMembers);
        return record;
    }

    private int ofMember(Member member, int target, int exactTarget) {
        ToIntFunction<String> attributes = name -> file.attribute(member.attributes, name);
        return declaration(member.name, member.descriptor, member.flags, attributes, target, exactTarget);
    }

    /** @param attributes gives the offset of an attribute's contents, or 0 */
    private int declaration(String name, String descriptor, int flags, ToIntFunction<String> attributes,
            int target, int exactTarget) {
        int[] record = new int[Metadata.PARAMETERS + 1];
        record[Metadata.NAME] = add(name);
        record[Metadata.DESCRIPTOR] = add(descriptor);
        record[Metadata.MODIFIERS] = flags;
        record[Metadata.TARGET] = target;
        record[Metadata.EXACT_TARGET] = exactTarget;
        int signature = attributes.applyAsInt("Signature");
        record[Metadata.SIGNATURE] = signature == 0 ? 0 : add(file.pool.utf8(file.u2(signature)));
        for (int i = 0; i < ANNOTATIONS.length; i++) {
            int start = attributes.applyAsInt(ANNOTATIONS[i]);
            if (start != 0) {
                int end = Attributes.end(file.pool, start);
                record[Metadata.ANNOTATIONS + i] = add(Arrays.copyOfRange(file.bytes, start, end));
            }
        }
        if (exactTarget != 0) {
            record[Metadata.EXCEPTIONS] = exceptions(attributes.applyAsInt("Exceptions"));
            record[Metadata.PARAMETERS] = parameters(attributes.applyAsInt("MethodParameters"));
        }
        return add(record);
    }

    private int exceptions(int table) {
        String[] names = new String[table == 0 ? 0 : file.u2(table)];
        for (int i = 0; i < names.length; i++) {
            names[i] = file.pool.className(file.u2(table + 2 + 2 * i));
        }
        return texts(names);
    }

    private int parameters(int table) {
        int[] records = new int[table == 0 ? 0 : file.u1(table)];
        for (int i = 0, row = table + 1; i < records.length; i++, row += 4) {
            records[i] = add(new int[] {add(file.u2(row) == 0 ? "" : file.pool.utf8(file.u2(row))), file.u2(row + 2)});
        }
        return records.length == 0 ? 0 : add(records);
    }

    private int components(int table) {
        int[] records = new int[table == 0 ? 0 : file.u2(table)];
        for (int i = 0, row = table + 2; i < records.length; i++) {
            int attributes = row + 4;
            records[i] = declaration(file.pool.utf8(file.u2(row)), file.pool.utf8(file.u2(row + 2)), 0,
                    name -> file.attribute(attributes, name), 0, 0);
            row = file.endOfAttributes(attributes);
        }
        return add(records);
    }

    private int memberClasses(int table) {
        ArrayList<String> names = new ArrayList<>();
        for (int i = 0, row = table + 2; table != 0 && i < file.u2(table); i++, row += Nesting.ROW_BYTES) {
            int outer = file.u2(row + Nesting.OUTER);
            if (outer != 0 && file.pool.className(outer).equals(file.name)) {
                names.add(file.pool.className(file.u2(row)));
            }
        }
        return texts(names.toArray(new String[names.size()]));
    }

    private int texts(String[] texts) {
        int[] record = new int[texts.length];
        for (int i = 0; i < record.length; i++) {
            record[i] = add(texts[i]);
        }
        return record.length == 0 ? 0 : add(record);
    }

    private static final class Target {
        final Routine method;
        final boolean isExact;

        Target(Routine method, boolean isExact) {
            this.method = method;
            this.isExact = isExact;
        }
    }
}
