/* Needs constants, initial data, zeroed data and a constructor, and reaches each through a table. */

typedef void (*Constructor)(void);
extern const Constructor __init_array_start[], __init_array_end[];

int initial = 40, zeroed, constructed;
int *const addresses[] = {&initial, &zeroed};
volatile int length = sizeof(int);

__attribute__((constructor)) static void construct(void) { constructed += 1200; }

__attribute__((noipa)) void done(int result) {
    for (;;) length = result;
}

int main(void) {
    for (const Constructor *constructor = __init_array_start; constructor < __init_array_end; constructor++) (*constructor)();
    int copy;
    __builtin_memcpy(&copy, addresses[zeroed], length);
    done(copy + *addresses[1] + constructed + 2);
}
