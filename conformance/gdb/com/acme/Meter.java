package com.acme;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntUnaryOperator;

/** What the gdb sessions in this folder debug. They name a line by the label in its comment. */
public class Meter extends Device {
    static final int LIMIT = 1000;
    static int readings;
    static String site = "cellar";

    long total;
    double scale = 1.5;

    enum Unit { LITRE, GALLON }

    Meter(String name) {
        super(name);
    }

    long add(int amount) {
        long before = total; // @add
        total = before + amount; // @store
        readings++; // @count
        return total;
    }

    long add(long amount, double factor, float bias, byte sign, char mark, boolean exact) {
        double scaled = amount * factor + bias; // @wide
        return total += sign * (long) scaled + (exact ? 0 : mark); // @scaled
    }

    double average() {
        return total * scale / readings;
    }

    static int check(int level) {
        if (level > LIMIT) {
            throw new IllegalStateException("too high"); // @throw
        }
        return level;
    }

    static int guarded(int level, int[] none) {
        int result = 0;
        try {
            result = check(level); // @risky
        } catch (IllegalStateException failure) { // @catch
            result = -1; // @handle
        }
        try {
            result += none[0]; // @null
        } catch (NullPointerException failure) { // @catchNull
            result--;
        }
        return result;
    }

    static int churn(Meter meter) {
        int[] garbage = new int[1000 + readings];
        int[] kept = {readings, 8, garbage.length};
        garbage = null;
        Meter spare = new Meter("spare");
        System.gc(); // @collect
        spare.total = kept[0]; // @collected
        return kept[readings - 2] + (int) spare.total + meter.name.length();
    }

    static void values(Device device) {
        String text = "gr\u00fc\u00df \"\u03b1\"\n";
        String missing = null;
        int[][] grid = {{1, 2}, {3}};
        byte[] bytes = {-1, 65};
        Integer boxed = 1234;
        Object letter = 'x';
        Unit unit = Unit.GALLON;
        List<String> names = new ArrayList<>(List.of("a", "b"));
        List<Double> chain = new LinkedList<>(List.of(0.5, 1e10));
        Map<String, Integer> counts = new HashMap<>(Map.of("one", 1));
        Map<Integer, Unit> sorted = new TreeMap<>(Map.of(2, Unit.LITRE, 1, unit));
        System.out.println(text + missing + boxed + letter + unit + names + chain + counts + sorted); // @values
        IntUnaryOperator twice = n -> { // @lambda
            return n * grid[0][1] + bytes[0]; // @twice
        };
        System.out.println(twice.applyAsInt(device.name.length())); // @apply
    }

    public static void main(String[] args) {
        Meter meter = new Meter("boiler"); // @main
        int bonus = 5;
        for (int i = 1; i <= 4 + args.length; i++) { // @loop
            if (i == 2) {
                continue; // @continue
            }
            int amount = i * 10;
            meter.add(amount); // @call
        }
        meter.add(5_000_000_000L + readings, 0.75 * readings, 0.5f * readings, (byte) (2 - readings), 'q', true);
        System.out.println("average " + (long) meter.average());
        System.out.println("guarded " + guarded(2000 + readings, readings > 9 ? new int[1] : null));
        System.out.println("churn " + churn(meter));
        values(meter);
        System.out.println("bonus " + bonus + " at " + site); // @last
    }
}

class Device {
    final String name;

    Device(String name) {
        this.name = name;
    }
}
