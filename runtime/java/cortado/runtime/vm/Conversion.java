package cortado.runtime.vm;

import static cortado.runtime.classfile.Opcodes.INVOKESTATIC;
import static cortado.runtime.classfile.Opcodes.INVOKEVIRTUAL;

import cortado.runtime.Texts;
import cortado.runtime.TypeChecks;
import cortado.runtime.classfile.Strings;

/** Turns a value of one type into another, as a lambda's class does. Types are descriptors. */
final class Conversion {
    static final String OBJECT = "Ljava/lang/Object;";

    private static final String PRIMITIVES = "ZBCSIJFD";
    private static final String BOXES = "Boolean Byte Character Short Integer Long Float Double ";
    private static final String KEYWORDS = "boolean byte char short int long float double ";

    /** How many slots the value takes before, and how many after. */
    final int takes;

    final int gives;

    // The steps, any of which may be absent. The boxes' methods are linked as the class's own code would link them.
    private Class<?> firstCast;
    private CallLink unbox;
    private int opcode;
    private CallLink box;
    private Class<?> lastCast;

    /** @param through a subtype of {@code from} that the value must have */
    Conversion(Linker linker, String from, String through, String to) {
        char source = from.charAt(0);
        char target = to.charAt(0);
        takes = Kinds.slots(Kinds.of(source));
        gives = Kinds.slots(Kinds.of(target));
        if (target == 'V') {
            return;
        }
        Sites.require(source != 'V');
        boolean givesObject = Kinds.of(target) == Kinds.REFERENCE;
        if (Kinds.of(source) != Kinds.REFERENCE) {
            if (givesObject) {
                String descriptor = Texts.join("(", from, ")", boxType(source));
                box = linker.library(INVOKESTATIC, boxName(source), "valueOf", descriptor);
            }
        } else if (givesObject) {
            firstCast = through.equals(from) ? null : linker.namespace.ofType(through, 0);
        } else {
            char boxed = primitiveIn(through);
            source = boxed != 0 ? boxed : target;
            String holder = boxed != 0 || target == 'Z' || target == 'C' ? boxName(source) : "java/lang/Number";
            firstCast = linker.namespace.load(holder);
            String getter = wordFor(source, KEYWORDS).concat("Value");
            unbox = linker.library(INVOKEVIRTUAL, holder, getter, "()".concat(String.valueOf(source)));
        }
        if (!givesObject && Kinds.of(source) != Kinds.of(target)) {
            opcode = Arithmetic.conversion(Kinds.of(source), Kinds.of(target));
        }
        if (givesObject && !to.equals(OBJECT) && (box != null || !to.equals(through))) {
            lastCast = linker.namespace.ofType(to, 0);
        }
    }

    /** Whether it leaves the value as it is. */
    boolean isAtMostCast() {
        return unbox == null && opcode == 0 && box == null && takes == gives;
    }

    /** The value is in a slot that has another free one after it, unless this is at most a cast. */
    void apply(Stack stack, int at) {
        if (firstCast != null) {
            TypeChecks.checkCast(stack.references[at], firstCast);
        }
        if (unbox != null) {
            unbox.run(stack, at);
        }
        if (opcode != 0) {
            Arithmetic.run(opcode, stack, at + Kinds.slots(Arithmetic.first(opcode)));
        }
        if (box != null) {
            box.run(stack, at);
        }
        if (lastCast != null) {
            TypeChecks.checkCast(stack.references[at], lastCast);
        }
    }

    static String boxName(char primitive) {
        return "java/lang/".concat(wordFor(primitive, BOXES));
    }

    private static String wordFor(char primitive, String words) {
        return Strings.word(words, Strings.find(PRIMITIVES, primitive, 0));
    }

    private static String boxType(char primitive) {
        return Kinds.descriptorOf(boxName(primitive));
    }

    /** The primitive type that a box holds; 0 if the type is not a box. */
    private static char primitiveIn(String type) {
        for (int i = 0; i < PRIMITIVES.length(); i++) {
            if (boxType(PRIMITIVES.charAt(i)).equals(type)) {
                return PRIMITIVES.charAt(i);
            }
        }
        return 0;
    }
}
