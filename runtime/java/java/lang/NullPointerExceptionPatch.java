package java.lang;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class NullPointerExceptionPatch {
    /** The JVM describes the null expression from bytecode, which an executable does not have. */
    @Replace
    private String getExtendedNPEMessage() {
        return null;
    }
}
