/* The other half of main.c. */

const char *const words[] = {"linked ", "and ", "running\n"};
int counter = 3;

int replaced(void) { return 2; }

int scale(int value) {
    switch (value) {
    case 0: return counter + 1;
    case 1: return counter * 5;
    case 2: return counter - 7;
    case 3: return counter * 13 + 1;
    case 4: return counter ^ 9;
    case 5: return counter << 4;
    default: return 0;
    }
}

#ifdef __x86_64__
__asm__(".text; .globl system_call; system_call:"
        "mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; mov %rcx, %rdx; syscall; ret");
#elif defined __i386__
__asm__(".text; .globl system_call; system_call: push %ebx; mov 8(%esp), %eax; mov 12(%esp), %ebx;"
        "mov 16(%esp), %ecx; mov 20(%esp), %edx; int $0x80; pop %ebx; ret");
#elif defined __arm__
__asm__(".text; .globl system_call; .type system_call, %function; system_call: push {r7, lr}; mov r7, r0;"
        "mov r0, r1; mov r1, r2; mov r2, r3; svc 0; pop {r7, pc}");
#else
__asm__(".text; .globl system_call; system_call: mr 0, 3; mr 3, 4; mr 4, 5; mr 5, 6; sc; blr");
#endif
