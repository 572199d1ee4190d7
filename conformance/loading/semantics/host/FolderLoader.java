import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;

/** Defines the loaded classes. It has one list of providers too. */
public class FolderLoader extends ClassLoader {
    public FolderLoader() {}

    public FolderLoader(ClassLoader parent) {
        super(parent);
    }

    public Object make(String name) throws ReflectiveOperationException {
        return loadClass(name).getConstructor().newInstance();
    }

    public Class<?> define(byte[] bytes) {
        return defineClass(null, bytes, 0, bytes.length);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try {
            return define(Host.read(name));
        } catch (IOException missing) {
            throw new ClassNotFoundException(name);
        }
    }

    @Override
    @SuppressWarnings("deprecation")
    protected Enumeration<URL> findResources(String name) throws IOException {
        boolean exists = name.equals("META-INF/services/Api$Greeter");
        return Collections.enumeration(exists ? List.of(new URL("memory", null, -1, name, new Providers())) : List.of());
    }

    private static final class Providers extends URLStreamHandler {
        @Override
        protected URLConnection openConnection(URL location) {
            return new URLConnection(location) {
                @Override
                public void connect() {}

                @Override
                public InputStream getInputStream() {
                    return new ByteArrayInputStream("# greeters\nReflective$Provider\n".getBytes());
                }
            };
        }
    }
}
