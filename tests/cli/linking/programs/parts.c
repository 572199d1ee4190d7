/* The other half of hosted.c. */

#include <stdio.h>

int callback(void), twice(int value);

__thread int per_thread = 10;
static __thread int calls, total = 1;
int counter = 41;
int *const counter_address = &counter;
int tentative[3];

static const char *const words[] = {"zero", "one", "two", "three", "four", "five"};

__attribute__((visibility("hidden"), noinline)) int secret(int value) {
    switch (value) {
    case 0: return counter + words[calls][0];
    case 1: return counter * 5;
    case 2: return counter - 7;
    case 3: return counter * 13 + words[calls][1];
    case 4: return counter ^ 9;
    case 5: return counter << 4;
    default: return 0;
    }
}

int bump(int by) {
    per_thread += by;
    total *= 3;
    return secret(++calls) + total;
}

int through(int (*function)(void)) {
    volatile int result = function();
    return result;
}

int tail_call(int value) { return twice(value + tentative[1]); }
void *address_of_puts(void) { return puts; }
void *address_of_callback(void) { return callback; }

static int seven(void) { return 7; }
#ifdef __mips__
int chosen(void) { return seven(); }
#else
static int (*choose(void))(void) { return seven; }
int chosen(void) __attribute__((ifunc("choose")));
#endif
