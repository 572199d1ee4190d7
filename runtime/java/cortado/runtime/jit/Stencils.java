package cortado.runtime.jit;

import cortado.annotation.AddressOf;
import cortado.runtime.Address;
import cortado.runtime.Build;
import cortado.runtime.vm.Kinds;

/**
 * The table of machine code that the back end made for this CPU. Its format is defined beside its writer, in the back
 * ends' {@code stencils/mod.rs}, and {@code stencils/recipes.rs} says what each stencil does.
 *
 * <p>A register is named by its place in the table's list: the temporaries, then those for variables, and from
 * {@link #FIRST_FLOAT} on the float temporaries.
 */
final class Stencils {
    static final int WORD = Build.WORD_BYTES == 8 ? Kinds.LONG : Kinds.INT;
    static final int FIRST_FLOAT = 16;

    // Each of these is followed by those for long, float and double.
    static final int MOVE = 0;
    static final int ADD = MOVE + 4;
    static final int SHIFT_LEFT = ADD + 6 * 4;
    static final int SHIFT_RIGHT = SHIFT_LEFT + 4;
    static final int SHIFT_RIGHT_UNSIGNED = SHIFT_RIGHT + 4;
    static final int AND = SHIFT_RIGHT_UNSIGNED + 4;
    static final int OR = AND + 4;

    /** From an operation to the same with a number as its second operand. */
    static final int WITH_NUMBER = 12 * 4;

    static final int CONVERT = ADD + 2 * WITH_NUMBER;
    static final int SQUARE_ROOT = CONVERT + 4 * 4;
    static final int CONSTANT = SQUARE_ROOT + 4;
    static final int LOAD_SLOT = CONSTANT + 4;
    static final int STORE_SLOT = LOAD_SLOT + 4;

    // Each has those fours for the six conditions, in the order of the JVM's opcodes.
    static final int BRANCH = STORE_SLOT + 4;
    static final int BRANCH_OR_UNORDERED = BRANCH + 6 * 4;
    static final int BRANCH_ON_ZERO = BRANCH_OR_UNORDERED + 6 * 4;

    static final int RESULT = BRANCH_ON_ZERO + 6 * 4;
    static final int RETURN = RESULT + 4;

    /** On an int, for each condition. */
    static final int BRANCH_ON_NUMBER = RETURN + 4;

    /** To byte, char and short. */
    static final int NARROW = BRANCH_ON_NUMBER + 6;

    // Each has the four, and then those for the three narrow types.
    static final int LOAD = NARROW + 3;
    static final int STORE = LOAD + 7;
    static final int LOAD_ELEMENT = STORE + 7;
    static final int STORE_ELEMENT = LOAD_ELEMENT + 7;
    static final int BYTE = 4;
    static final int CHAR = 5;
    static final int SHORT = 6;

    static final int SLOT_ADDRESS = STORE_ELEMENT + 7;
    static final int LOAD_CONTEXT = SLOT_ADDRESS + 1;
    static final int STORE_CONTEXT = LOAD_CONTEXT + 1;
    static final int BRANCH_IF_BELOW = STORE_CONTEXT + 1;
    static final int BRANCH_IF_OUTSIDE = BRANCH_IF_BELOW + 1;

    // These compare the stack pointer with a word of the thread's context.
    static final int BRANCH_IF_STACK_ABOVE = BRANCH_IF_OUTSIDE + 1;
    static final int BRANCH_UNLESS_STACK_ABOVE = BRANCH_IF_STACK_ABOVE + 1;
    static final int BRANCH_UNLESS_STACK_BELOW = BRANCH_UNLESS_STACK_ABOVE + 1;

    static final int ACQUIRE_FENCE = BRANCH_UNLESS_STACK_BELOW + 1;
    static final int RELEASE_FENCE = ACQUIRE_FENCE + 1;
    static final int STORE_FENCE = RELEASE_FENCE + 1;
    static final int FULL_FENCE = STORE_FENCE + 1;
    static final int FIRST_PARAMETER = FULL_FENCE + 1;
    static final int SECOND_PARAMETER = FIRST_PARAMETER + 1;
    static final int CALL = SECOND_PARAMETER + 1;
    static final int CALL_THROUGH = CALL + 1;
    static final int JUMP = CALL_THROUGH + 1;
    static final int PADDING = JUMP + 1;

    // Each has one for each size of frame.
    static final int FRAME_SIZES = 16;
    static final int PROLOGUE = PADDING + 1;
    static final int EPILOGUE = PROLOGUE + FRAME_SIZES;

    // The table's header.
    static final int TEMPORARIES = 0;
    static final int SAVED_TEMPORARIES = 1;
    static final int VARIABLES = 2;
    static final int FLOATS = 3;
    static final int FIRST_SLOT = 4;
    static final int ABOVE_SAVED = 5;
    static final int MODE_BITS = 6;
    static final int PUSHED_BY_CALL = 7;
    static final int DWARF_STACK_POINTER = 8;
    static final int DWARF_RETURN_ADDRESS = 9;
    static final int ELF_MACHINE = 10;
    static final int ELF_FLAGS = 12;
    static final int REGISTER_NUMBERS = 16;
    static final int BLOCK_WORDS = 48;
    static final int DWARF_NUMBERS = 64;
    private static final int FRAMES = 80;
    private static final int INDEX = 96;

    private Stencils() {}

    /** A byte of the table. */
    static int at(int offset) {
        return table().loadByte(offset) & 0xff;
    }

    /** Where the forms of a stencil start. They end where those of the next do. */
    static int start(int stencil) {
        return table().loadChar(INDEX + 2 * stencil);
    }

    static boolean has(int stencil) {
        return start(stencil) != start(stencil + 1);
    }

    static int frameBytes(int size) {
        return 16 * at(FRAMES + size);
    }

    /** The type by which a kind of value is moved about. */
    static int typeOf(int kind) {
        return kind == Kinds.REFERENCE ? WORD : kind >= Kinds.FLOAT && at(FLOATS) == 0 ? kind - Kinds.FLOAT : kind;
    }

    /** Whether no register can hold the kind. A stencil then takes the offset of a slot. */
    static boolean staysInMemory(int kind) {
        return WORD == Kinds.INT && typeOf(kind) == Kinds.LONG;
    }

    @AddressOf("cortado_stencils")
    private static native Address table();
}
