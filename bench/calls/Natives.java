/** Calls one kind of native method many times, by JNI. */
public class Natives implements Runnable {
    private final String kind;
    private final int count;
    int field = 3;

    Natives(String kind, int count) {
        this.kind = kind;
        this.count = count;
    }

    static native int numbers(int sum, int value);

    native int objects(int sum, Object object);

    native int field(int sum);

    static native int critical(int sum, int[] array);

    static native int callback(int sum, int value);

    static int add(int sum, int value) {
        return sum + value;
    }

    @Override
    public void run() {
        int[] array = {5};
        int sum = 0;
        switch (kind) {
            case "numbers" -> { for (int i = 0; i < count; i++) sum = numbers(sum, i); }
            case "objects" -> { for (int i = 0; i < count; i++) sum = objects(sum, array); }
            case "field" -> { for (int i = 0; i < count; i++) sum = field(sum); }
            case "critical" -> { for (int i = 0; i < count; i++) sum = critical(sum, array); }
            default -> { for (int i = 0; i < count; i++) sum = callback(sum, i); }
        }
        System.out.println(sum);
    }

    public static void main(String[] args) {
        System.loadLibrary("natives");
        // A program with one thread would be spared all the work of letting others collect, which the JVM never is.
        new Thread(new Natives(args[0], Integer.parseInt(args[1]))).start();
    }
}
