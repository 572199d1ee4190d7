package java.util;

import cortado.annotation.Patch;

@Patch
public final class ListResourceBundlePatch {
    private ListResourceBundlePatch() {}

    public static Object[][] contentsOf(ListResourceBundle bundle) {
        return bundle.getContents();
    }
}
