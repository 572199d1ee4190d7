/** Java 1.3, for which compilers make subroutines of `finally`, and reach private members through accessors. */
public class Old {
    interface Shape {
        int sides();
    }

    static class Triangle implements Shape {
        public int sides() { return 3; }
    }

    class Polygon implements Shape {
        public int sides() { return count + (int) total; }
    }

    private int count;
    private long total;

    long nested(String[] words) {
        long sum = 0;
        for (int i = 0; i < words.length; i++) {
            try {
                try {
                    if (words[i].length() == 0) continue;
                    if (words[i].length() > 9) return sum;
                    sum += words[i].length();
                } finally {
                    try {
                        total += 10 / (i - 3);
                    } finally {
                        count++;
                    }
                }
            } catch (RuntimeException failure) {
                sum += 100;
            } finally {
                synchronized (this) {
                    System.out.println(i + ": " + sum);
                }
            }
        }
        return -1;
    }

    public static void main(String[] args) {
        Old old = new Old();
        System.out.println(old.nested(new String[] {"one", "", null, "four", "much too long", "never"}));
        for (int i = 0; i < 2; i++) {
            Shape shape;
            if (i == args.length) shape = new Triangle(); else shape = old.new Polygon();
            System.out.println(shape.sides());
        }
    }
}
