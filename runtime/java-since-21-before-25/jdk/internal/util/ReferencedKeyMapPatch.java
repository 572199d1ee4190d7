package jdk.internal.util;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import java.lang.ref.ReferenceQueue;
import jdk.internal.access.JavaLangRefAccess;

@Patch
final class ReferencedKeyMapPatch {
    /** The JDK asks for a queue that locks a monitor, as every queue does here. */
    @Redirect("jdk.internal.access.JavaLangRefAccess.newNativeReferenceQueue")
    private static ReferenceQueue<?> newQueue(JavaLangRefAccess none) {
        return new ReferenceQueue<>();
    }
}
