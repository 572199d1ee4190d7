/* Uses what a C library and a linker provide together. parts.c is the other half, as an object or a shared library. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

extern __thread int per_thread;
extern int counter, *const counter_address;
extern int absent(void) __attribute__((weak));
int bump(int by), chosen(void), through(int (*callback)(void)), tail_call(int value);
void *address_of_puts(void), *address_of_callback(void);

int tentative[3];
static __thread char name[100] __attribute__((aligned(64))) = "main";
static __thread long zeroed;

struct entry { const char *text; };
extern const struct entry __start_registry[], __stop_registry[];
static const struct entry first __attribute__((section("registry"), used)) = {"one"};
static const struct entry second __attribute__((section("registry"), used)) = {"three"};

__attribute__((constructor)) static void late(void) { puts("constructor"); }
__attribute__((constructor(200))) static void middle(void) { puts("constructor 200"); }
__attribute__((constructor(101))) static void early(void) { puts("constructor 101"); }
__attribute__((destructor(101))) static void last(void) { puts("destructor 101"); }
__attribute__((destructor)) static void sooner(void) { puts("destructor"); }
static void at_exit(void) { puts("atexit"); }

static void *work(void *argument) {
    strcat(name, argument);
    int bumped = bump(5);
    printf("%s: %d %d %ld %d\n", name, bumped, per_thread, zeroed++, (int)((size_t)name % 64));
    return NULL;
}

static _Unwind_Reason_Code count_frame(struct _Unwind_Context *context, void *count) {
    ++*(int *)count;
    return _URC_NO_REASON;
}

int callback(void) {
    int count = 0;
    _Unwind_Backtrace(count_frame, &count);
    return count;
}

int twice(int value) { return 2 * value; }

int main(int count, char **arguments) {
    pthread_t thread;
    atexit(at_exit);
    work("");
    pthread_create(&thread, NULL, work, " and thread");
    pthread_join(thread, NULL);
    work("");

    size_t letters = 0;
    for (const struct entry *entry = __start_registry; entry < __stop_registry; entry++) letters += strlen(entry->text);
    counter++;
    tentative[1] = 4;
    printf("%zu %d %d %d %d\n", letters, *counter_address, absent ? absent() : -1, chosen(), tail_call(20));
    printf("same addresses: %d %d\n", address_of_puts() == (void *)puts, address_of_callback() == (void *)callback);
    printf("one more frame: %d\n", through(callback) - callback() >= 1);

    setenv("LINKED", "yes", 1);
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "LINKED=", 7) == 0) fprintf(stdout, "%s\n", *variable);
    close(-count);
    printf("%s %.3f %lld\n", strerror(errno), pow(2.5, count + 0.5), 90000000000LL / (count + 6));
    return 0;
}
