// The only reference to an object keeps moving, by every kind of store, while an incremental collector marks.
// flags: --gc incremental --heap 2m
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.LockSupport;

public class HiddenReferences {
    static final int ROUNDS = 6000;
    static final int SLOTS = 700;

    static final class Token {
        final int number;
        final int[] copy;
        Token spare;

        Token(int number) {
            this.number = number;
            copy = new int[] {number};
        }

        int check() {
            if (copy.length != 1 || copy[0] != number) {
                throw new AssertionError("token " + number + " was freed");
            }
            return number;
        }
    }

    static final class Escape extends RuntimeException {
        private static final long serialVersionUID = 1;
        final int frames;

        Escape(int frames) {
            super(null, null, false, false);
            this.frames = frames;
        }
    }

    static Token inStatic;
    static Escape inFlight;
    static Object garbage;
    static int seed = 1;

    static int random(int bound) {
        seed = seed * 1103515245 + 12345;
        return (seed >>> 8) % bound;
    }

    static void churn() {
        garbage = new byte[random(64) == 0 ? 3000 + random(9000) : random(200)];
    }

    /** Each turn takes a token out of an old place into a new object, which marking never looks into. */
    static long throughStores() {
        Token[] array = new Token[SLOTS];
        AtomicReferenceArray<Token> atomics = new AtomicReferenceArray<>(SLOTS);
        AtomicReference<Token> atomic = new AtomicReference<>(new Token(-1));
        inStatic = new Token(-2);
        for (int i = 0; i < SLOTS; i++) {
            array[i] = new Token(i);
            array[i].spare = new Token(SLOTS + i);
            atomics.set(i, new Token(2 * SLOTS + i));
        }
        long sum = 0;
        for (int round = 0; round < ROUNDS; round++) {
            int i = random(SLOTS);
            Token fresh = new Token(round);
            switch (random(7)) {
                case 0 -> {
                    fresh.spare = array[i].spare;
                    array[i].spare = new Token(-round);
                    array[random(SLOTS)].spare = fresh;
                }
                case 1 -> {
                    fresh.spare = array[i];
                    array[i] = fresh;
                }
                case 2 -> {
                    fresh.spare = inStatic;
                    inStatic = fresh;
                }
                case 3 -> fresh.spare = atomic.getAndSet(fresh);
                case 4 -> {
                    fresh.spare = atomics.get(i);
                    atomics.set(i, fresh);
                }
                case 5 -> {
                    // A rotation carries tokens from the part that marking has not seen to the part that it has.
                    Token[] head = new Token[i];
                    System.arraycopy(array, 0, head, 0, i);
                    System.arraycopy(array, i, array, 0, SLOTS - i);
                    System.arraycopy(head, 0, array, SLOTS - i, i);
                }
                default -> {
                    Token[] old = array;
                    array = old.clone();
                    System.arraycopy(new Token[SLOTS], 0, old, 0, SLOTS);
                }
            }
            churn();
            sum = sum * 31 + checkAndTrim(array[random(SLOTS)]) + checkAndTrim(atomics.get(random(SLOTS)));
            sum += checkAndTrim(inStatic) + checkAndTrim(atomic.get());
        }
        return sum;
    }

    static int checkAndTrim(Token token) {
        int sum = 0;
        for (int length = 0; token != null; token = token.spare) {
            sum += token.check();
            if (++length == 3) {
                token.spare = null;
            }
        }
        return sum;
    }

    /** Each frame has the only reference to a token, and hands it to a new object as it returns. */
    static Token throughFrames(int depth) {
        Token mine = new Token(depth);
        Token result;
        if (depth == 0) {
            for (int left = random(200); left > 0; left--) {
                churn();
            }
            if (random(2) == 0) {
                throw new Escape(random(200));
            }
            return mine;
        } else if (depth % 50 == 7) {
            try {
                synchronized (new Token(0)) {
                    result = throughFrames(depth - 1);
                }
            } catch (Escape escape) {
                if (escape.frames > depth) {
                    throw escape;
                }
                result = new Token(escape.frames);
            }
        } else {
            result = throughFrames(depth - 1);
        }
        if (depth % 10 == 0) {
            Token link = new Token(depth);
            link.spare = result;
            result = link;
        }
        mine.spare = result;
        return mine;
    }

    static int fall(int depth, int frames) {
        if (depth == 0) {
            throw new Escape(frames);
        }
        return fall(depth - 1, frames) * 31 + depth;
    }

    /** Another thread starts cycles while the unwinder has the only reference to an exception. */
    static boolean throughUnwinding() throws InterruptedException {
        Thread collecting = new Thread(() -> {
            for (int left = 30; left > 0; left--) {
                System.gc();
            }
        });
        collecting.start();
        for (int round = 0; collecting.isAlive(); round++) {
            try {
                fall(1000, round);
                return false;
            } catch (Escape escape) {
                inFlight = escape;
                garbage = new Token(round);
                if (inFlight.frames != round) {
                    return false;
                }
            }
        }
        collecting.join();
        return true;
    }

    /** A referent that is read in time must stay whole, and its reference must not be cleared while it is held. */
    static boolean throughReferents() {
        ReferenceQueue<Token> queue = new ReferenceQueue<>();
        Object[] references = new Object[SLOTS];
        Token[] held = new Token[SLOTS];
        for (int round = 0; round < ROUNDS; round++) {
            int i = random(SLOTS);
            Reference<?> reference = (Reference<?>) references[i];
            Token token = reference == null ? null : (Token) reference.get();
            if (held[i] != null && token != held[i] || token != null && token.check() != i) {
                return false;
            }
            if (token == null) {
                references[i] = i % 8 == 0 ? new SoftReference<>(new Token(i)) : new WeakReference<>(new Token(i), queue);
            }
            held[i] = held[i] == null ? token : null;
            for (Reference<?> queued; (queued = queue.poll()) != null; ) {
                if (queued.get() != null) {
                    return false;
                }
            }
            churn();
        }
        return true;
    }

    /** With threads, long copies go in chunks, which must not overtake each other. */
    static long throughOverlappingCopies() {
        Token[] tokens = new Token[3 * SLOTS];
        Arrays.setAll(tokens, Token::new);
        long sum = 0;
        for (int round = 0; round < 200; round++) {
            int count = random(tokens.length);
            System.arraycopy(tokens, random(tokens.length - count), tokens, random(tokens.length - count), count);
            for (int i = 0; i < tokens.length; i += 1 + random(50)) {
                sum = sum * 31 + tokens[i].check();
                tokens[i] = new Token(round + i);
            }
        }
        return sum;
    }

    public static void main(String[] arguments) throws InterruptedException {
        // Its allocations make steps that scan the main thread's stack while that runs.
        Thread other = new Thread(() -> {
            while (true) {
                garbage = new Token(0);
                LockSupport.parkNanos(100_000);
            }
        });
        other.setDaemon(true);
        other.start();
        System.out.println("copies " + throughOverlappingCopies());
        System.out.println("stores " + throughStores());
        long sum = 0;
        for (int round = 0; round < 60; round++) {
            for (Token token = throughFrames(300); token != null; token = token.spare) {
                sum = sum * 31 + token.check();
            }
        }
        System.out.println("frames " + sum);
        System.out.println("unwinding " + throughUnwinding());
        System.out.println("referents " + throughReferents());
    }
}
