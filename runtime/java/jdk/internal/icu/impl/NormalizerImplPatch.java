package jdk.internal.icu.impl;

import cortado.annotation.Has;
import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.library.Packed;
import cortado.runtime.Build;
import java.nio.ByteBuffer;
import jdk.internal.icu.util.VersionInfo;

@Patch
final class NormalizerImplPatch {
    @SuppressWarnings("deprecation")
    private static final String FOLDER = "jdk/internal/icu/impl/data/icudt" + VersionInfo.ICU_DATA_VERSION_PATH;

    /** The JDK computes the names of its two tables. As a constant, the second keeps its resource. */
    @Redirect("jdk.internal.icu.impl.ICUBinary.getRequiredData")
    private static ByteBuffer table(String path) {
        if (path.endsWith("/nfc.nrm")) {
            return ByteBuffer.wrap(Canonical.TABLE.unpack());
        }
        if (!hasCompatibilityForms()) {
            // Only an initialiser at build time gets here, and this puts it off until run time.
            throw new InternalError(path);
        }
        return ICUBinary.getRequiredData("/" + FOLDER + "/nfkc.nrm");
    }

    @Has("compatibility-forms")
    private static native boolean hasCompatibilityForms();

    private static final class Canonical {
        static final Packed TABLE = new Packed(Build.jdkResource(FOLDER + "/nfc.nrm"));
    }
}
