/* Has a little of everything that a link treats specially. With PROGRAM it is a program, and else that one's library. */

extern __thread int per_thread;
extern int variable, absent(void) __attribute__((weak));
extern const int __start_set[], __stop_set[];
int function(int), chosen(void);

int tentative;
static __thread int own[4];
static const int member __attribute__((section("set"), used)) = 1;

__attribute__((constructor(200))) static void construct(void) { own[tentative] = __stop_set - __start_set; }

#ifdef PROGRAM
int (*const pointer)(int) = function;

void _start(void) { variable = pointer(per_thread + own[1]) + (absent ? absent() : chosen()) + (long)function; }
#else
__thread int per_thread = 1;
int variable = 2;
static const char *const words[] = {"one", "two"};

int function(int value) { return words[value][own[value]] + variable + per_thread; }

/* The loader has these, and no test runs the program. */
__attribute__((weak)) void __tls_get_addr(void) {}
__attribute__((weak)) void ___tls_get_addr(void) {}
__attribute__((weak)) void __aeabi_read_tp(void) {}

static int one(void) { return 1; }
#ifdef __mips__
int chosen(void) { return one(); }
#else
static int (*choose(void))(void) { return one; }
int chosen(void) __attribute__((ifunc("choose")));
#endif
#endif
