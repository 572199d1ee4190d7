/* A freestanding program that needs every kind of section and every common relocation. */

extern long system_call(long number, long first, long second, long third);
extern const char *const words[];
extern int counter;
extern int optional __attribute__((weak));
int scale(int value);

#ifdef __x86_64__
enum { WRITE = 1, EXIT = 60 };
#else
enum { WRITE = 4, EXIT = 1 };
#endif

static char line[40000] __attribute__((aligned(64)));
int *volatile counter_address = &counter;

__attribute__((weak)) int replaced(void) { return 100; }

int never_called(void) {
    extern int never_defined(void);
    return never_defined();
}

void _start(void) {
    char *start = line + 39000, *end = start;
    for (int index = 0; index < counter; index++)
        for (const char *letter = words[index]; *letter; letter++)
            *end++ = *letter;
    system_call(WRITE, 1, (long)start, end - start);
    system_call(EXIT, scale(*counter_address) + replaced() + line[39999] + (&optional != 0), 0, 0);
}
