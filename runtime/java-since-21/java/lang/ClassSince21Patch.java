package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Since;
import cortado.runtime.Build;
import cortado.runtime.classfile.Flags;
import java.security.ProtectionDomain;

@Patch
final class ClassSince21Patch {
    private static final int VERSION_OF_RELEASE_ZERO = 44;

    @Alias
    private native ProtectionDomain getProtectionDomain0();

    @Replace
    @Since(25)
    public ProtectionDomain getProtectionDomain() {
        return getProtectionDomain0();
    }

    /** Since Java 8, every class counts as having {@code ACC_SUPER} (JVMS 4.1). */
    @Replace
    private int getClassAccessFlagsRaw0() {
        Class<?> self = (Class<?>) (Object) this;
        return self.isInterface() || self.isPrimitive() ? self.accessFlags : self.accessFlags | Flags.SUPER;
    }

    /** The image does not keep a class's own version. */
    @Replace
    private int getClassFileVersion0() {
        return VERSION_OF_RELEASE_ZERO + Build.JAVA_RELEASE;
    }
}
