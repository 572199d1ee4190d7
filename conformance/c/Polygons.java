/** Native methods in C++, which has constructors, inline definitions that two files share, and exceptions of its own. */
public class Polygons {
    static native String title();

    static native int next();

    static native String describe(int sides);

    /** C++ calls this from a destructor while one of its exceptions is in flight. */
    static void cleanUp(int depth) {
        System.gc();
        System.out.println("cleaning up at depth " + depth);
        if (depth == 0) {
            System.out.println(describe(4));
        }
    }

    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("polygons");
        System.out.println(title() + " " + next() + " " + next());
        Thread other = new Thread(() -> {
            try {
                describe(2);
            } catch (IllegalArgumentException expected) {
                System.out.println(expected.getMessage() + " " + next());
            }
        });
        other.start();
        other.join();
        System.out.println(describe(3) + " " + next());
    }
}
