import java.io.File;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;

/** Loads the class that its second argument names from a folder or a jar, in the middle of a loop that calls it. */
public class Host {
    public static class Service {
        public String handle(String request) {
            return request;
        }
    }

    public static void main(String[] args) throws Exception {
        WeakReference<ClassLoader> loader = serve(new File(args[0]).toURI().toURL(), args[1]);
        System.gc();
        System.out.println(loader.get() == null ? "unloaded" : "still loaded");
    }

    /** The build sees only one version of {@code handle}. */
    private static WeakReference<ClassLoader> serve(URL path, String name) throws Exception {
        try (URLClassLoader loader = new URLClassLoader(new URL[] {path})) {
            Service service = new Service();
            for (int round = 0; round < 2; round++) {
                System.out.println(service.handle("hello"));
                service = (Service) loader.loadClass(name).getConstructor().newInstance();
            }
            return new WeakReference<>(loader);
        }
    }
}
