package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Classes;

@Patch
final class PackagePatch {
    @Alias
    native String getName();

    /** The class that has the package's annotations, or one that has none. */
    @Replace
    private Class<?> getPackageInfo() {
        Class<?> info = Classes.find(getName() + ".package-info");
        return info == null ? void.class : info;
    }
}
