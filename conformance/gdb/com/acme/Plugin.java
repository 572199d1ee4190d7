package com.acme;

/** {@link Plugins} loads it. The methods that it calls have loops, so that the JIT does not inline them. */
public class Plugin {
    public static void start() {
        outer(3);
    }

    static void outer(int rounds) {
        for (int round = 0; round < rounds; round++) {
            inner(round + 2);
        }
    }

    static void inner(int count) {
        int sum = 0;
        for (int i = 0; i < count; i++) {
            sum += i;
        }
        Plugins.report(sum);
    }
}
