package java.lang.reflect;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.runtime.Classes;
import cortado.runtime.Metadata;

@Patch
final class RecordComponentPatch {
    @Alias private Class<?> clazz;
    @Alias private String name;
    @Alias private Class<?> type;
    @Alias private Method accessor;
    @Alias private String signature;
    @Alias private byte[] annotations;
    @Alias private byte[] typeAnnotations;

    @Alias
    private RecordComponentPatch() {}

    static RecordComponent of(Class<?> holder, int record) {
        RecordComponentPatch component = new RecordComponentPatch();
        String descriptor = Metadata.text(record, Metadata.DESCRIPTOR);
        component.clazz = holder;
        component.name = Metadata.text(record, Metadata.NAME);
        component.type = Classes.ofType(holder, descriptor, 0);
        component.accessor = Members.method(holder, Members.find(holder, Metadata.METHODS, component.name, "()" + descriptor));
        component.signature = Metadata.text(record, Metadata.SIGNATURE);
        component.annotations = Metadata.bytes(record, Metadata.ANNOTATIONS);
        component.typeAnnotations = Metadata.bytes(record, Metadata.TYPE_ANNOTATIONS);
        return (RecordComponent) (Object) component;
    }

    @Alias
    @Needs("signatures")
    public native String getGenericSignature();
}
