/* The twin of Machine.java. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { PUSH, LOAD, STORE, ADD, MULTIPLY, AND, SHIFT, LESS, JUMP, JUMP_IF_ZERO, HALT };

static const int8_t PROGRAM[] = {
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

static void run(const int8_t *code, int *stack, int *variables)
{
    int pc = 0, top = -1;
    for (;;) {
        switch (code[pc++]) {
        case PUSH: stack[++top] = code[pc++]; break;
        case LOAD: stack[++top] = variables[code[pc++]]; break;
        case STORE: variables[code[pc++]] = stack[top--]; break;
        case ADD: top--; stack[top] += stack[top + 1]; break;
        case MULTIPLY: top--; stack[top] *= stack[top + 1]; break;
        case AND: top--; stack[top] &= stack[top + 1]; break;
        case SHIFT: top--; stack[top] >>= stack[top + 1]; break;
        case LESS: top--; stack[top] = stack[top] < stack[top + 1]; break;
        case JUMP: pc = code[pc]; break;
        case JUMP_IF_ZERO: pc = stack[top--] == 0 ? code[pc] : pc + 1; break;
        default: return;
        }
    }
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 0;
    int *stack = calloc(16 + rounds % 3, sizeof *stack), *variables = calloc(4 + rounds % 2, sizeof *variables);
    int checksum = 0;
    for (int round = 0; round < rounds; round++) {
        variables[0] = 1 + round % 100 * 100;
        variables[1] = variables[0] + 100;
        run(PROGRAM, stack, variables);
        checksum = checksum * 31 + variables[3];
    }
    printf("%d\n", checksum);
}
