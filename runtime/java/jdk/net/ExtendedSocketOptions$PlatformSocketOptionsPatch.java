package jdk.net;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Build;

@Patch
final class ExtendedSocketOptions$PlatformSocketOptionsPatch {
    @Replace
    private static ExtendedSocketOptions$PlatformSocketOptionsPatch newInstance(String name) {
        return (ExtendedSocketOptions$PlatformSocketOptionsPatch) Build.instantiate(name);
    }
}
