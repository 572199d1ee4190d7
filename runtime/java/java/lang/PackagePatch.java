package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Build;
import cortado.runtime.Classes;

@Patch
final class PackagePatch {
    @Alias
    native String getName();

    /** The class that has the package's annotations, or one that has none. */
    @Replace
    private Class<?> getPackageInfo() {
        String name = getName() + ".package-info";
        Class<?> info = Build.LOADS_CLASSES ? findInOwnLoader(name) : Classes.find(name);
        return info == null ? void.class : info;
    }

    /** Null unless the package's own loader defines the class. */
    private Class<?> findInOwnLoader(String name) {
        ClassLoader loader = ((NamedPackage) (Object) this).module().getClassLoader();
        try {
            Class<?> type = ClassLoader.find(name, loader);
            return type.getClassLoader() == loader ? type : null;
        } catch (ClassNotFoundException missing) {
            return null;
        }
    }
}
