#include <stdbool.h>
#include <stdint.h>

int halve(int x);
int churn(int depth);
const char *describe(const char *name, bool flag, const int *number);
const char *cortado_take_exception(void);

int16_t level;
const char *greeting = "hello";
int squares[] = {0, 1, 4, 9};

__attribute__((constructor)) static void prepare(void) { level = -7; }

double mix(int8_t b, double d, int64_t j, float f, uint16_t c, int16_t s, bool z, int i) {
    return b + d + j + f + c + s + z + i;
}

int negate(int x) { return -x; }

int64_t total(const int64_t *numbers, int count) {
    int64_t sum = numbers ? 0 : -1;
    while (count-- > 0) sum += numbers[count];
    return sum;
}

const char *skip(const char *text, int count) { return text ? text + count : 0; }

int twice(int (*function)(int), int x) { return function(function(x)); }

const char *recover(void) {
    int number = halve(1);
    const char *failure = cortado_take_exception();
    number += halve(8);
    return describe(failure, cortado_take_exception() == 0, &number);
}

int hold(int *first, int *second, int depth) {
    *first += depth;
    int result = churn(depth);
    *second += 2 * depth;
    return result;
}
