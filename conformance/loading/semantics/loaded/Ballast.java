import java.util.concurrent.Callable;

/** Has each kind of thing that could keep a class alive, or be lost while it lives. */
public class Ballast implements Callable<Integer> {
    private static final byte[] DATA = new byte[20_000];
    private static final Ballast[][] GRID = new Ballast[1][1];

    @Override
    public Integer call() throws Exception {
        GRID[0][0] = this;
        Callable<Integer> length = () -> DATA.length + GRID[0].length;
        synchronized (Ballast.class) {
            Ballast.class.wait(0, 1);
            return length.call() + Ballast.class.getDeclaredFields().length + ("" + DATA[0]).length();
        }
    }
}
