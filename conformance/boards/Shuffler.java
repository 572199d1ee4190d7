import cortado.hardware.Interrupts;
import cortado.hardware.Register;

/** For versatilepb. A timer's handler keeps exchanging the only references to objects, while the collector works. */
public class Shuffler {
    private static final int LINE = 5;
    private static final Register LOAD = new Register(0x101e3000);
    private static final Register CONTROL = new Register(0x101e3008);
    private static final Register CLEAR = new Register(0x101e300c);
    private static final int PERIODIC_WITH_INTERRUPTS = 0xe2;

    private static final int COUNT = 500;

    private static int[][] tokens;
    private static int seed = 1;
    private static volatile int calls;
    private static volatile byte[] garbage;

    private static void shuffle() {
        CLEAR.set(1);
        seed = seed * 1103515245 + 12345;
        int first = (seed >>> 8) % COUNT;
        int second = (seed >>> 20) % COUNT;
        int[] token = tokens[first];
        tokens[first] = tokens[second];
        tokens[second] = token;
        calls++;
    }

    public static void main(String[] args) {
        tokens = new int[COUNT][];
        for (int i = 0; i < COUNT; i++) {
            tokens[i] = new int[] {i};
        }
        Interrupts.attach(LINE, Shuffler::shuffle);
        LOAD.set(2);
        CONTROL.set(PERIODIC_WITH_INTERRUPTS);
        for (int round = 0; calls < 3000; round++) {
            garbage = new byte[garbage == null ? 0 : (garbage.length + 37) % 400];
            int[] fresh = new int[1];
            boolean state = Interrupts.mask();
            fresh[0] = tokens[round % COUNT][0];
            tokens[round % COUNT] = fresh;
            Interrupts.restore(state);
        }
        Interrupts.detach(LINE);
        boolean[] seen = new boolean[COUNT];
        int distinct = 0;
        for (int[] token : tokens) {
            distinct += seen[token[0]] ? 0 : 1;
            seen[token[0]] = true;
        }
        System.out.println(distinct);
    }
}
