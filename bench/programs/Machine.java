// A bytecode interpreter: a stack machine that adds up the lengths of Collatz sequences.
// scale: native=1500 small=8
public class Machine {
    static final byte PUSH = 0, LOAD = 1, STORE = 2, ADD = 3, MULTIPLY = 4, AND = 5, SHIFT = 6, LESS = 7, JUMP = 8,
            JUMP_IF_ZERO = 9, HALT = 10;

    // Variable 0 is the first number, 1 the end, 2 the present number, and 3 the count of steps.
    static final byte[] PROGRAM = {
        LOAD, 0, LOAD, 1, LESS, JUMP_IF_ZERO, 66,
        LOAD, 0, STORE, 2,
        PUSH, 1, LOAD, 2, LESS, JUMP_IF_ZERO, 57,
        LOAD, 2, PUSH, 1, AND, JUMP_IF_ZERO, 37,
        LOAD, 2, PUSH, 3, MULTIPLY, PUSH, 1, ADD, STORE, 2, JUMP, 44,
        LOAD, 2, PUSH, 1, SHIFT, STORE, 2,
        LOAD, 3, PUSH, 1, ADD, STORE, 3, PUSH, 0, JUMP_IF_ZERO, 11, JUMP, 11,
        LOAD, 0, PUSH, 1, ADD, STORE, 0, JUMP, 0,
        HALT,
    };

    final int[] stack, variables;

    Machine(int depth, int variableCount) {
        stack = new int[depth];
        variables = new int[variableCount];
    }

    void run(byte[] code) {
        int pc = 0, top = -1;
        while (true) {
            switch (code[pc++]) {
                case PUSH -> stack[++top] = code[pc++];
                case LOAD -> stack[++top] = variables[code[pc++]];
                case STORE -> variables[code[pc++]] = stack[top--];
                case ADD -> stack[--top] += stack[top + 1];
                case MULTIPLY -> stack[--top] *= stack[top + 1];
                case AND -> stack[--top] &= stack[top + 1];
                case SHIFT -> stack[--top] >>= stack[top + 1];
                case LESS -> stack[--top] = stack[top] < stack[top + 1] ? 1 : 0;
                case JUMP -> pc = code[pc];
                case JUMP_IF_ZERO -> pc = stack[top--] == 0 ? code[pc] : pc + 1;
                default -> {
                    return;
                }
            }
        }
    }

    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        Machine machine = new Machine(16 + rounds % 3, 4 + rounds % 2);
        int checksum = 0;
        for (int round = 0; round < rounds; round++) {
            machine.variables[0] = 1 + round % 100 * 100;
            machine.variables[1] = machine.variables[0] + 100;
            machine.run(PROGRAM);
            checksum = checksum * 31 + machine.variables[3];
        }
        System.out.println(checksum);
    }
}
