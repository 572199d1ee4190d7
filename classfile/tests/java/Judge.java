import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;

/**
 * Asks the JVM whether classes load and link, without running them.
 *
 * <p>Standard input has two lists of names and class files: the sound ones, and those to judge. Each of the latter is
 * judged in place of the sound one of its name, and gets a line: "ok", or the error.
 */
public class Judge extends ClassLoader {
    private static final Map<String, byte[]> SOUND = new HashMap<>();

    private final String name;
    private final byte[] file;

    Judge(String name, byte[] file) {
        super(getPlatformClassLoader());
        this.name = name;
        this.file = file;
    }

    @Override
    protected Class<?> findClass(String wanted) throws ClassNotFoundException {
        byte[] bytes = wanted.equals(name) ? file : SOUND.get(wanted);
        if (bytes == null) {
            throw new ClassNotFoundException(wanted);
        }
        return defineClass(wanted, bytes, 0, bytes.length);
    }

    String verdict() {
        try {
            // The search for a member links the class, and does not initialise it.
            Class<?> type = loadClass(name);
            MethodHandles.privateLookupIn(type, MethodHandles.lookup()).findStaticGetter(type, "no such", int.class);
            throw new AssertionError();
        } catch (NoSuchFieldException linked) {
            return "ok";
        } catch (ReflectiveOperationException | LinkageError | SecurityException failure) {
            Throwable error = failure instanceof IllegalAccessException ? failure.getCause() : failure;
            return String.valueOf(error).lines().findFirst().orElseThrow().replaceAll("[^ -~]", "?");
        }
    }

    public static void main(String[] args) throws IOException {
        DataInputStream input = new DataInputStream(new BufferedInputStream(System.in));
        for (int count = input.readInt(); count > 0; count--) {
            SOUND.put(input.readUTF(), input.readNBytes(input.readInt()));
        }
        for (int count = input.readInt(); count > 0; count--) {
            System.out.println(new Judge(input.readUTF(), input.readNBytes(input.readInt())).verdict());
        }
    }
}
