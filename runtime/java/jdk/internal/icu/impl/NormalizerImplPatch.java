package jdk.internal.icu.impl;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import java.nio.ByteBuffer;
import jdk.internal.icu.util.VersionInfo;

@Patch
final class NormalizerImplPatch {
    @SuppressWarnings("deprecation")
    private static final String FOLDER = "/jdk/internal/icu/impl/data/icudt" + VersionInfo.ICU_DATA_VERSION_PATH;

    /** The JDK computes the names of its two tables. As constants they keep the resources. */
    @Redirect("jdk.internal.icu.impl.ICUBinary.getRequiredData")
    private static ByteBuffer table(String path) {
        return ICUBinary.getRequiredData(path.endsWith("/nfc.nrm") ? FOLDER + "/nfc.nrm" : FOLDER + "/nfkc.nrm");
    }
}
