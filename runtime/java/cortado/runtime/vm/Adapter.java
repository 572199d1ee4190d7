package cortado.runtime.vm;

import cortado.annotation.Unchecked;

/** Converts its arguments for an instruction, and the instruction's result for its caller. */
@Unchecked
final class Adapter extends Routine {
    /** The fields of the receiver that come before the arguments. It is null if there is no receiver. */
    Variable[] captured;

    /** What makes the object that a constructor is run on, if the instruction is the call of one. */
    ValueLink allocation;

    /** One for each captured field and each argument. */
    Conversion[] arguments;

    Conversion outcome;

    /** Whether the arguments can stay in the caller's slots. */
    boolean onlyCasts;

    private final Link target;

    Adapter(Class<?> holder, String name, String descriptor, int flags, Link target) {
        super(holder, name, descriptor, flags);
        this.target = target;
    }

    boolean needsOnlyCasts() {
        boolean isPlain = captured.length == 0 && outcome.isAtMostCast();
        for (Conversion argument : arguments) {
            isPlain &= argument.isAtMostCast();
        }
        return isPlain;
    }

    @Override
    void run(Stack stack, int base) {
        if (onlyCasts) {
            runInPlace(stack, base);
        } else {
            runInOwnSlots(stack, base);
        }
    }

    /** The arguments move down over the receiver. */
    private void runInPlace(Stack stack, int base) {
        int last = base + slots - 1;
        for (int at = base; at < last; at++) {
            stack.ints[at] = stack.ints[at + 1];
            stack.references[at] = stack.references[at + 1];
        }
        stack.references[last] = null;
        for (int i = 0, at = base; i < arguments.length; at += arguments[i++].takes) {
            arguments[i].apply(stack, at);
        }
        target.run(stack, base);
        outcome.apply(stack, base);
    }

    private void runInOwnSlots(Stack stack, int base) {
        int room = 2 * arguments.length + 4;
        Stack own = stack.withRoom(room);
        int start = own.reserve(room);
        try {
            int first = start;
            int at = start;
            if (allocation != null) {
                allocation.run(own, start);
                own.references[++first] = own.references[start];
                at += 2;
            }
            int from = captured == null ? base : base + 1;
            for (int i = 0; i < arguments.length; at += arguments[i++].gives) {
                if (captured != null && i < captured.length) {
                    captured[i].load(stack.references[base], own, at);
                } else {
                    stack.copy(from, own, at, arguments[i].takes);
                    from += arguments[i].takes;
                }
                arguments[i].apply(own, at);
            }
            stack.clear(base, base + slots);
            target.run(own, first);
            outcome.apply(own, start);
            own.copy(start, stack, base, outcome.gives);
        } finally {
            own.release(start, start + room);
        }
    }
}
