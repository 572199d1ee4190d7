// Traces name each method and line, through inlined calls, constructors, lambdas, causes and rethrows.
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;

public class StackTraces {
    static int[] numbers = new int[2];

    static class Fault extends IllegalStateException {
        Fault(String message, Throwable cause) { super(message, cause); }
    }

    static class Meter {
        Meter(int index) { numbers[index]++; }
    }

    static int inner(int divisor) {
        return 10 / divisor;
    }

    static int middle(int divisor) {
        return inner(divisor) + 1;
    }

    static void wrap(int divisor) {
        try {
            middle(divisor);
        } catch (ArithmeticException e) {
            Fault fault = new Fault("wrapped", e);
            fault.addSuppressed(new Error("aside"));
            throw fault;
        } finally {
            numbers[0]++;
        }
    }

    static int descend(int depth) {
        return depth == 0 ? new Throwable().getStackTrace().length : descend(depth - 1);
    }

    static void show(Runnable body) {
        try {
            body.run();
        } catch (RuntimeException e) {
            ByteArrayOutputStream text = new ByteArrayOutputStream();
            e.printStackTrace(new PrintStream(text, true));
            System.out.print(text);
        }
    }

    public static void main(String[] args) {
        int zero = args.length;
        show(() -> middle(zero));
        show(() -> wrap(zero));
        show(() -> new Meter(zero + 2));
        show(() -> { int[] unused = new int[zero - 3]; });
        show(() -> { Object[] strings = new String[1]; strings[0] = zero; });
        show(() -> {
            RuntimeException first = new RuntimeException("first"), second = new RuntimeException("second", first);
            first.initCause(second);
            throw first;
        });
        System.out.println(descend(zero + 10) + " " + descend(zero + 3000));
    }
}
