package jdk.internal.misc;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class PreviewFeaturesPatch {
    @Replace
    private static boolean isPreviewEnabled() {
        return false;
    }
}
