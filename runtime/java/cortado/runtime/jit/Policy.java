package cortado.runtime.jit;

import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.CodeCache;
import cortado.runtime.Texts;
import cortado.runtime.classfile.Descriptors;
import cortado.runtime.vm.LoadedMethod;

/** Which methods are compiled, and when. Its settings are system properties, which the command line's options set. */
public final class Policy {
    private static final int USUAL_CACHE_BYTES = Build.IN_FIRMWARE ? 16 << 10 : 16 << 20;
    private static final int MOST_PASSES = 16;
    private static final int MOST_DOUBLINGS = 24;

    private Policy() {}

    public static int firstCountdown() {
        return number(System.getProperty("cortado.jit.after"), 0);
    }

    /** It leaves the method interpreted if it cannot do better. */
    public static void compile(LoadedMethod method) {
        // A class loader that linking calls may come to this method again.
        method.countdown = Integer.MAX_VALUE;
        if (isExcluded(method) || method.name.equals(Descriptors.INITIALIZER)) {
            return;
        }
        try {
            install(method, translate(method));
        } catch (OutOfMemoryError | StackOverflowError lackOfRoom) {
            // It may go better later.
        } catch (Unfit unfit) {
            // If it is a fault in linking, the interpreter will throw it where it matters.
            return;
        }
        // Code that is discarded again and again takes longer each time to come back.
        method.countdown = 8 << Math.min(method.attempts += 2, MOST_DOUBLINGS);
    }

    static boolean isExcluded(LoadedMethod method) {
        String patterns = System.getProperty("cortado.jit.exclude");
        if (patterns == null) {
            return false;
        }
        String name = Texts.join(method.holder.getName(), ".", method.name);
        for (int start = 0; !matches(patterns, start, name, 0); ) {
            if ((start = patterns.indexOf(',', start) + 1) == 0) {
                return false;
            }
        }
        return true;
    }

    /** What is inlined may be all that makes a method unfit. */
    private static Pass translate(LoadedMethod method) {
        try {
            return translate(method, Inliner.BUDGET);
        } catch (Unfit withInlining) {
            return translate(method, 0);
        }
    }

    private static Pass translate(LoadedMethod method, int budget) {
        Plan plan = new Plan(method);
        Pass pass = null;
        for (int count = 0; plan.isStale || count < 2; count++) {
            Unfit.unless(count < MOST_PASSES);
            plan.revise();
            pass = new Pass(plan, budget);
            pass.run();
        }
        return pass;
    }

    private static void install(LoadedMethod method, Pass pass) {
        Block block = new Block(pass);
        int entry = block.code + Stencils.at(Stencils.MODE_BITS);
        int cacheBytes = number(System.getProperty("cortado.jit.cache"), USUAL_CACHE_BYTES);
        Bytes bytes = block.bytes;
        Address start = CodeCache.install(cacheBytes, bytes.array, bytes.length, entry, method, pass.calls.constants);
        if (Build.FOR_DEBUGGER && !start.isZero()) {
            new DebugObject(pass, start.plus(block.code)).announce(start);
        }
    }

    /** A pattern ends at a comma. In it, {@code *} is any part of one name, and {@code **} also crosses dots. */
    private static boolean matches(String patterns, int at, String name, int from) {
        char next = at < patterns.length() ? patterns.charAt(at) : ',';
        if (next != '*') {
            return next == ',' ? from == name.length()
                    : from < name.length() && name.charAt(from) == next && matches(patterns, at + 1, name, from + 1);
        }
        boolean crosses = patterns.startsWith("**", at);
        return matches(patterns, at + (crosses ? 2 : 1), name, from)
                || from < name.length() && (crosses || name.charAt(from) != '.')
                        && matches(patterns, at, name, from + 1);
    }

    /** Anything but decimal digits gives the usual value. */
    private static int number(String text, int usual) {
        long value = 0;
        for (int i = 0; text != null && i < text.length(); i++) {
            int digit = text.charAt(i) - '0';
            if (digit < 0 || digit > 9) {
                return usual;
            }
            value = Math.min(10 * value + digit, 1 << 30);
        }
        return text == null ? usual : (int) value;
    }
}
