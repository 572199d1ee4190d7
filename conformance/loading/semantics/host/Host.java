// flags: --keep Host,FolderLoader,Api**,java.lang.Class,java.lang.ClassNotFoundException,java.lang.Integer,java.lang.Long,java.lang.Boolean,java.lang.String,java.lang.System,java.lang.Thread,java.lang.StackTraceElement,java.lang.NoClassDefFoundError,java.lang.NoSuchFieldError,java.lang.annotation.Retention,java.lang.invoke.MethodHandle,java.lang.invoke.MethodHandles**,java.lang.invoke.MethodType,java.lang.invoke.VarHandle,java.lang.ref.WeakReference,java.lang.reflect.InvocationHandler,java.lang.reflect.Method,java.lang.reflect.Proxy,java.nio.ByteOrder,java.util.ArrayList,java.util.Objects,java.util.concurrent.Callable
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** Runs each loaded program in a loader of its own, and then does what only a host can. */
public class Host {
    private static final String[] PROGRAMS = {"Inheritance", "SharedData", "Initialization", "Reflective", "Frames", "Linking"};

    private static String folder;

    public static void main(String[] arguments) throws Exception {
        String excluded = System.getenv("CORTADO_JIT_EXCLUDE");
        if (excluded != null) {
            System.setProperty("cortado.jit.exclude", excluded);
        }
        folder = arguments[0];
        for (String program : PROGRAMS) {
            System.out.println("-- " + program);
            ((Runnable) new FolderLoader().make(program)).run();
        }
        System.out.println("-- Host");
        useClassesThatComeLate();
        unload();
    }

    /** Prints what an action gives, or the class of what it throws. */
    public static void show(String label, Callable<?> action) {
        Object outcome;
        try {
            outcome = action.call();
        } catch (Throwable thrown) {
            outcome = thrown.getClass().getName();
        }
        System.out.println(label + ": " + outcome);
    }

    /** The bytes of one of the loaded classes. */
    public static byte[] read(String name) throws IOException {
        try (InputStream file = new FileInputStream(new File(folder, name + ".class"))) {
            return file.readAllBytes();
        }
    }

    private static void useClassesThatComeLate() {
        show("not yet there", () -> Absent.count);
        show("no package access", () -> MethodHandles.publicLookup().defineClass(read("Late")));
        show("its exception", () -> MethodHandles.lookup().defineClass(read("Late$Refusal")));
        show("defined", () -> MethodHandles.lookup().defineClass(read("Late")).getClassLoader() == Host.class.getClassLoader());
        show("defined twice", () -> MethodHandles.lookup().defineClass(read("Late")));
        show("by name", () -> Class.forName("Late").getSuperclass());
        show("named by compiled code", () -> LateUser.use());
    }

    private static void unload() throws Exception {
        Callable<?> survivor = (Callable<?>) new FolderLoader().make("Ballast");
        List<WeakReference<ClassLoader>> loaders = new ArrayList<>();
        int sum = 0;
        for (int i = 0; i < 200; i++) {
            FolderLoader loader = new FolderLoader();
            loaders.add(new WeakReference<>(loader));
            sum += (Integer) ((Callable<?>) loader.make("Ballast")).call();
            if (i % 50 == 0) {
                System.gc();
            }
        }
        System.gc();
        int freed = 0;
        for (WeakReference<ClassLoader> loader : loaders) {
            freed += loader.get() == null ? 1 : 0;
        }
        System.out.println("unloading: " + sum + " " + (freed >= 199) + " " + survivor.call());
    }
}
