package cortado.runtime.vm;

import cortado.runtime.Metadata;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.classfile.Member;
import cortado.runtime.classfile.Strings;
import cortado.runtime.verify.Hierarchy;

/** Answers the verifier's questions about the classes that one class sees. */
final class Surroundings implements Hierarchy {
    private final Namespace namespace;
    private final String own;

    Surroundings(Namespace namespace, String own) {
        this.namespace = namespace;
        this.own = own;
    }

    static boolean lists(String[] names, String name) {
        for (String listed : names) {
            if (listed.equals(name)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public int flags(String name) {
        return namespace.load(name).accessFlags;
    }

    @Override
    public String superName(String name) {
        Class<?> type = namespace.load(name);
        Class<?> parent = type.getSuperclass();
        if (parent == null) {
            return type == Object.class ? null : Descriptors.OBJECT;
        }
        // The verifier goes on by name, so this loader must mean the same class by it.
        String parentName = Strings.slashed(parent.getName());
        namespace.require(parentName, parent);
        return parentName;
    }

    @Override
    public int memberFlags(String name, String memberName, String descriptor) {
        Class<?> type = namespace.load(name);
        if (type.loaded instanceof DefinedClass defined) {
            Member member = defined.file.member(memberName, descriptor);
            return member == null ? ABSENT : member.flags;
        }
        int record = Exports.find(type, memberName, descriptor);
        return record == 0 ? ABSENT : Metadata.item(record, Metadata.MODIFIERS);
    }

    @Override
    public boolean isInSamePackage(String name) {
        return namespace.load(name).getClassLoader() == namespace.loader && Selection.sharePackage(name, own, '/');
    }

    @Override
    public boolean isSealed(String name) {
        Class<?> type = namespace.load(name);
        DefinedClass defined = DefinedClass.of(type);
        return defined != null ? defined.file.permitted != null : Exports.has(type, Metadata.SEALED);
    }

    @Override
    public boolean permits(String name, String subclass) {
        DefinedClass defined = DefinedClass.of(namespace.load(name));
        return defined != null && defined.namespace == namespace && lists(defined.file.permitted, subclass);
    }
}
