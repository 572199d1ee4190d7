package java.lang;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Texts;

@Patch
final class StackTraceElementPatch {
    @Alias private String classLoaderName;
    @Alias private String moduleName;
    @Alias private String moduleVersion;
    @Alias private String declaringClass;
    @Alias private String methodName;
    @Alias private String fileName;
    @Alias private int lineNumber;

    @Alias
    public native boolean isNativeMethod();

    @Alias
    private native boolean dropClassLoaderName();

    @Alias
    private native boolean dropModuleVersion();

    /** The JDK's would keep {@link StringBuilder} in every program. */
    @Replace
    @Override
    public String toString() {
        String place = isNativeMethod() ? "Native Method" : fileName == null ? "Unknown Source"
                : lineNumber < 0 ? fileName : Texts.join(fileName, ":", Texts.decimal(lineNumber));
        String frame = Texts.join(Texts.join(declaringClass, ".", methodName), "(", place, ")");
        return classLoaderName == null && moduleName == null ? frame : prefix().concat(frame);
    }

    /** One of "loader/module@version/", "module@version/", "loader//" and "". */
    private String prefix() {
        String loader = isGiven(classLoaderName) && !dropClassLoaderName() ? classLoaderName.concat("/") : "";
        String module = isGiven(moduleName) ? moduleName : "";
        if (isGiven(moduleName) && isGiven(moduleVersion) && !dropModuleVersion()) {
            module = Texts.join(module, "@", moduleVersion);
        }
        return loader.isEmpty() && module.isEmpty() ? "" : Texts.join(loader, module, "/");
    }

    private static boolean isGiven(String name) {
        return name != null && !name.isEmpty();
    }
}
