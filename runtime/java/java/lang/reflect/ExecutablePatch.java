package java.lang.reflect;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Metadata;

@Patch
final class ExecutablePatch {
    @Replace
    byte[] getTypeAnnotationBytes0() {
        return Metadata.bytes(Members.recordOf((Member) (Object) this), Metadata.TYPE_ANNOTATIONS);
    }

    @Replace
    private Parameter[] getParameters0() {
        Executable self = (Executable) (Object) this;
        int list = Metadata.item(Members.recordOf(self), Metadata.PARAMETERS);
        Parameter[] parameters = new Parameter[Metadata.count(list)];
        for (int i = 0; i < parameters.length; i++) {
            int record = Metadata.item(list, i);
            String name = Metadata.text(record, 0);
            parameters[i] = new Parameter(name.isEmpty() ? null : name, Metadata.item(record, 1), self, i);
        }
        return parameters.length == 0 ? null : parameters;
    }
}
