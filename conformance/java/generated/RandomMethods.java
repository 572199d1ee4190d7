// Writes a class of random methods: every primitive type and operator, arrays, fields, calls, loops, switches and handlers.
// generates: Generated
// before: 25
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import javax.tools.ToolProvider;

/** `java RandomMethods.java FOLDER` leaves the source there. CORTADO_JAVA_SEED and CORTADO_JAVA_METHODS vary it. */
public class RandomMethods {
    static final String[] INTEGRAL = {"byte", "short", "char", "int", "int", "long", "long"};
    static final String[] NUMERIC = {"byte", "short", "char", "int", "int", "long", "long", "float", "double"};
    static final long[] EDGES = {0, 1, -1, 2, 3, 7, 8, 31, 32, 33, 63, 64, 127, -128, 255, 32767, -32768, 65535, 1000003,
        Integer.MAX_VALUE, Integer.MIN_VALUE, 0xffffffffL, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    static final String[] REALS = {"0.0", "-0.0", "0.5", "-2.5", "1e10", "-1e19", "1e-40", "4.9e-324", "1e308", "(0.0 / 0)", "(1.0 / 0)"};

    static final String SUPPORT = """
        static class Cell {
            byte _byte; short _short; char _char; int _int; long _long; float _float; double _double; Cell next;
            int weigh(int x) { return x + _int; }
        }
        static class Heavy extends Cell { int weigh(int x) { _long += x; return x * 3; } }
        static class Light extends Heavy implements Runnable { public void run() { _short++; } int weigh(int x) { return 100 / x; } }
        static byte _byte; static short _short; static char _char; static int _int; static long _long;
        static float _float; static double _double;
        static byte[] bytes; static short[] shorts; static char[] chars; static int[] ints; static long[] longs;
        static float[] floats; static double[] doubles; static Cell[] cells;
        static long sum;
        static int fuel;

        static void mix(long value) { sum = (sum ^ value) * 0x100000001b3L + (sum >>> 29); }
        static void mix(double value) { mix(Double.doubleToLongBits(value)); }
        static void mix(Cell c) {
            if (c == null) return;
            mix(c._byte); mix(c._short); mix(c._char); mix(c._int); mix(c._long); mix(c._float); mix(c._double);
            mix(c.next == null ? 0 : c.next._int);
        }

        interface Method { long call(int a, long b, double c, Cell d); }

        static void test(String name, Method method, int seed) {
            StringBuilder line = new StringBuilder(name);
            for (int round = 0; round < 4; round++, seed = seed * 31 + 17) {
                sum = 0; fuel = 200;
                bytes = new byte[8]; shorts = new short[8]; chars = new char[8]; ints = new int[8]; longs = new long[8];
                floats = new float[8]; doubles = new double[8]; cells = round == 3 ? new Heavy[8] : new Cell[8];
                for (int i = 0; i < 8; i++) cells[i] = i % 3 == 0 && round != 3 ? new Cell() : i % 3 == 1 ? new Heavy() : new Light();
                _long = seed * 0x10001L; _double = _float = _int = _short = _byte = (byte) (_char = (char) seed);
                try {
                    mix(method.call(seed >> 9 * round, seed * 0x9e3779b97f4a7c15L >> 20 * round, seed / 7.0, cells[round]));
                } catch (RuntimeException e) {
                    line.append(' ').append(e.getClass().getSimpleName());
                }
                mix(_byte); mix(_short); mix(_char); mix(_int); mix(_long); mix(_float); mix(_double);
                for (int i = 0; i < 8; i++) {
                    mix(bytes[i]); mix(shorts[i]); mix(chars[i]); mix(ints[i]); mix(longs[i]); mix(floats[i]); mix(doubles[i]); mix(cells[i]);
                }
                line.append(' ').append(sum);
            }
            System.out.println(line);
        }
        """;

    record Local(String type, String name) {}

    final Random random;
    final List<Local> locals = new ArrayList<>();
    final List<String> loops = new ArrayList<>();
    int method, names;

    RandomMethods(long seed) { random = new Random(seed); }

    String pick(String... choices) { return choices[random.nextInt(choices.length)]; }

    String literal(String type) {
        if (type.matches("float|double") && random.nextBoolean()) return "(" + type + ") " + pick(REALS);
        return "(" + type + ") " + (random.nextInt(4) == 0 ? random.nextLong() >> random.nextInt(64) : EDGES[random.nextInt(EDGES.length)]) + "L";
    }

    String local(String type) {
        String[] found = locals.stream().filter(local -> local.type.equals(type)).map(Local::name).toArray(String[]::new);
        return found.length == 0 ? "_" + type : pick(found);
    }

    String index(int depth) {
        return random.nextInt(12) == 0 ? local("int") + " % 9" : value("int", depth) + " & 7";
    }

    String place(String type, int depth) {
        return switch (random.nextInt(depth <= 0 ? 4 : 7)) {
            case 0, 1, 2 -> local(type);
            case 3 -> "_" + type;
            case 4 -> cell(depth - 1) + "._" + type;
            default -> type + "s[" + index(depth - 1) + "]";
        };
    }

    String cell(int depth) {
        return switch (random.nextInt(depth <= 0 ? 8 : 16)) {
            case 8, 9 -> "cells[" + index(depth - 1) + "]";
            case 10 -> "new " + pick("Cell", "Heavy", "Light") + "()";
            case 11 -> "(" + condition(depth - 1) + " ? " + cell(depth - 1) + " : " + cell(depth - 1) + ")";
            case 12 -> random.nextInt(3) == 0 ? cell(depth - 1) + ".next" : "((Cell) (Heavy) " + local("Cell") + ")";
            default -> local("Cell");
        };
    }

    String condition(int depth) {
        return "(" + switch (random.nextInt(depth <= 0 ? 5 : 9)) {
            case 5 -> condition(depth - 1) + pick(" && ", " || ", " ^ ") + condition(depth - 1);
            case 6 -> "!" + condition(depth - 1);
            case 7 -> "(Object) " + cell(depth - 1) + " instanceof " + pick("Heavy", "Light", "Runnable");
            case 8 -> "(Cell) " + cell(depth - 1) + pick(" == ", " != ") + pick("null", local("Cell"));
            default -> {
                String type = pick(NUMERIC);
                yield value(type, depth - 1) + pick(" < ", " <= ", " > ", " >= ", " == ", " != ") + value(type, depth - 1);
            }
        } + ")";
    }

    String operator(String type) {
        if (random.nextInt(10) == 0) return pick("/", "%");
        return type.matches("float|double") ? pick("+", "-", "*", "/") : pick("+", "-", "*", "&", "|", "^", "<<", ">>", ">>>");
    }

    String value(String type, int depth) {
        if (depth <= 0) return "(" + (random.nextInt(3) == 0 ? literal(type) : place(type, 0)) + ")";
        int less = depth - 1;
        return "((" + type + ") (" + switch (random.nextInt(16)) {
            case 0, 1 -> place(type, depth);
            case 2 -> value(pick(NUMERIC), less);
            case 3 -> condition(less) + " ? " + value(type, less) + " : " + value(type, less);
            case 4 -> place(type, less) + pick("++", "--", " = " + value(type, less));
            case 5 -> pick("-", "Math.abs") + value(type, less);
            case 6 -> pick("Math.min(", "Math.max(") + value(type, less) + ", " + value(type, less) + ")";
            case 7 -> pick("~", "Long.bitCount", "Long.numberOfLeadingZeros", "Long.reverseBytes") + value(pick(INTEGRAL), less);
            case 8 -> cell(less) + ".weigh(" + value("int", less) + ")";
            case 9 -> method == 0 ? literal(type) : "m" + random.nextInt(method) + "(" + value("int", less) + ", " + value("long", less)
                + ", " + value("double", 0) + ", " + cell(less) + ")";
            default -> value(type, less) + " " + operator(type) + " " + value(type, less);
        } + "))";
    }

    String block(int depth) {
        int scope = locals.size();
        StringBuilder text = new StringBuilder("{\n");
        for (int left = 1 + random.nextInt(4); left > 0; left--) text.append(statement(depth - 1)).append('\n');
        locals.subList(scope, locals.size()).clear();
        return text + "}";
    }

    String declare(String type, String value) {
        locals.add(new Local(type, "v" + names++));
        return type + " " + locals.get(locals.size() - 1).name + " = " + value + ";";
    }

    String loop(int depth) {
        String label = "loop" + names++;
        loops.add(label);
        String counter = declare("int", pick("0", "1", "7"));
        String name = locals.get(locals.size() - 1).name;
        String bound = pick(" < ints.length", " < 5", " <= 8", " >= 0", " != " + local("int"));
        String text = label + ": for (" + counter + " " + name + bound + " && fuel-- > 0; " + name + pick("++", "++", "--", " += 3") + ") " + block(depth);
        locals.removeIf(local -> local.name.equals(name));
        loops.remove(label);
        return text;
    }

    String choice(int depth) {
        StringBuilder text = new StringBuilder("switch (" + value("int", 1) + pick(" & 7", " % 5", "") + ") {\n");
        for (int key = -2, left = 2 + random.nextInt(5); left > 0; left--, key += random.nextInt(4) == 0 ? 1 + random.nextInt(99999) : 1) {
            text.append("case ").append(key).append(": ").append(block(depth - 1)).append(pick(" break;\n", " break;\n", "\n"));
        }
        return text + pick("", "default: " + block(depth - 1)) + "}";
    }

    String leave() {
        return "if " + condition(1) + " " + switch (random.nextInt(loops.isEmpty() ? 2 : 6)) {
            case 0 -> "return " + value("long", 2) + ";";
            case 1 -> "throw new IllegalStateException();";
            default -> pick("break ", "continue ") + pick(loops.toArray(String[]::new)) + ";";
        };
    }

    String statement(int depth) {
        String type = pick(NUMERIC);
        return switch (random.nextInt(depth <= 0 ? 9 : 17)) {
            case 0, 1 -> declare(type, value(type, 3));
            case 2, 3 -> place(type, 2) + " = " + value(type, 3) + ";";
            case 4, 5 -> place(type, 2) + " " + operator(type) + "= " + value(type, 2) + ";";
            case 6 -> "mix(" + local(type) + ");";
            case 7 -> pick(local("Cell"), "cells[" + index(1) + "]", cell(1) + ".next") + " = " + cell(2) + ";";
            case 8 -> leave();
            case 9, 10 -> "if " + condition(2) + " " + block(depth) + pick("", " else " + block(depth));
            case 11, 12 -> loop(depth);
            case 13 -> choice(depth);
            case 14 -> "synchronized (" + cell(1) + ") " + block(depth);
            default -> "try " + block(depth) + " catch (" + pick("RuntimeException", "RuntimeException", "ArithmeticException",
                "NullPointerException | ArrayIndexOutOfBoundsException") + " e" + names++ + ") " + block(depth - 1)
                + pick("", "", " finally " + block(1));
        };
    }

    String method() {
        locals.clear();
        locals.addAll(List.of(new Local("int", "a"), new Local("long", "b"), new Local("double", "c"), new Local("Cell", "d")));
        StringBuilder text = new StringBuilder("static long m" + method + "(int a, long b, double c, Cell d) {\nif (fuel-- < 0) return a;\n");
        for (int left = 2 + random.nextInt(3); left > 0; left--) {
            String type = pick(NUMERIC);
            text.append(declare(type, value(type, 0))).append('\n');
            // Most parts catch what they throw, so that the later ones get to run.
            text.append(random.nextInt(5) == 0 ? block(3) : "try " + block(3) + " catch (RuntimeException e) { mix(" + left + "); }").append('\n');
        }
        for (Local local : locals) text.append("mix(").append(local.name).append(");\n");
        return text + "return " + value("long", 2) + ";\n}\n";
    }

    public static void main(String[] args) throws IOException {
        RandomMethods generator = new RandomMethods(Long.parseLong(System.getenv().getOrDefault("CORTADO_JAVA_SEED", "1")));
        int count = Integer.parseInt(System.getenv().getOrDefault("CORTADO_JAVA_METHODS", "100"));
        StringBuilder methods = new StringBuilder(), calls = new StringBuilder();
        for (; generator.method < count; generator.method++) {
            methods.append(generator.method());
            calls.append("test(\"m%d\", Generated::m%1$d, %d + args.length);\n".formatted(generator.method, generator.random.nextInt()));
        }
        Path source = Path.of(args[0], "Generated.java");
        Files.writeString(source, "public class Generated {\n" + SUPPORT + methods + "public static void main(String[] args) {\n" + calls + "}\n}\n");
        System.exit(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-g", "-nowarn", "-d", args[0], source.toString()));
    }
}
