import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;

/** A base for any program: runs the {@code main} of the class that its first argument names, with the others. */
public class Launcher {
    public static void main(String[] args) throws Throwable {
        try {
            Object others = Arrays.copyOfRange(args, 1, args.length);
            Class.forName(args[0]).getMethod("main", String[].class).invoke(null, others);
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause();
        }
    }
}
