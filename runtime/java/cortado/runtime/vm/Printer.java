package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.INVOKESTATIC;

import cortado.runtime.Build;
import cortado.runtime.Texts;

/** Appends values of one type to a text. */
final class Printer {
    private final char type;

    /** The code that prints floats is large, so it is there only if the program exports it. */
    private final CallLink toText;

    Printer(Linker linker, char type) {
        this.type = type;
        toText = type != 'F' && type != 'D' ? null : linker.library(INVOKESTATIC, Conversion.boxName(type), "toString",
                Texts.join("(", String.valueOf(type), ")Ljava/lang/String;"));
    }

    /** Uses up the value in a slot, and gives the slot after it. */
    int print(StringBuilder text, Stack stack, int at) {
        int kind = Kinds.of(type);
        if (toText != null) {
            toText.run(stack, at);
        }
        if (type == 'Z') {
            text.append(stack.ints[at] != 0 ? "true" : "false");
        } else if (type == 'C') {
            text.append((char) stack.ints[at]);
        } else if (kind == Kinds.INT || kind == Kinds.LONG) {
            printNumber(text, stack.get(at, kind));
        } else {
            text.append(stack.references[at]);
        }
        return at + Kinds.slots(kind);
    }

    /** The JDK's way is quicker, and several times as large. */
    private static void printNumber(StringBuilder text, long number) {
        if (Build.FOR_SPEED) {
            text.append(number);
        } else if (number == (int) number) {
            text.append((int) number);
        } else {
            printNumber(text, number / 10);
            text.append(Math.abs((int) (number % 10)));
        }
    }
}
