import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;

/** Loads a program from a folder and runs it. The arguments are the folder, the main class, and one for that. */
public class Runner extends ClassLoader {
    private final String folder;

    private Runner(String folder) {
        this.folder = folder;
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Object passed = new String[] {args[2]};
        new Runner(args[0]).loadClass(args[1]).getMethod("main", String[].class).invoke(null, passed);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (InputStream file = new FileInputStream(folder + "/" + name + ".class")) {
            byte[] bytes = file.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException unreadable) {
            throw new ClassNotFoundException(name, unreadable);
        }
    }
}
