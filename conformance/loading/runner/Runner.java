import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * Runs a program as loaded classes. The arguments are a setting of the JIT such as {@code cache=2048}, the folder of the
 * classes, the program's name, and its own arguments.
 */
public class Runner extends ClassLoader {
    private final String folder;

    private Runner(String folder) {
        this.folder = folder;
    }

    public static void main(String[] args) throws Throwable {
        int equals = args[0].indexOf('=');
        System.setProperty("cortado.jit.".concat(args[0].substring(0, equals)), args[0].substring(equals + 1));
        Thread.currentThread().setContextClassLoader(new Runner(args[1]));
        // The test writes this class, and leaves it out of the build.
        Programs.run(args[2], Arrays.copyOfRange(args, 3, args.length));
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
