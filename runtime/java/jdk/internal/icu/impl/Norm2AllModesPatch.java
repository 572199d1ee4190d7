package jdk.internal.icu.impl;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;

@Patch
final class Norm2AllModesPatch {
    @Alias
    @Needs("compatibility-forms")
    public static native Norm2AllModes getNFKCInstance();
}
