package sun.util.resources;

/** Opens the JDK's own kinds of bundle, which show their lists only to this package. */
public final class BundleContents {
    private BundleContents() {}

    public static Object[][] of(Object bundle) {
        return bundle instanceof OpenListResourceBundle open ? open.getContents()
                : ((ParallelListResourceBundle) bundle).getContents();
    }
}
