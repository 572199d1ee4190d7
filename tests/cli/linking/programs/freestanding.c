/* Needs no C library, but does need libgcc and the functions that gcc calls to copy and clear. */

typedef void (*Constructor)(void);
extern const Constructor __init_array_start[], __init_array_end[];
int from_module(int value);

struct block { char bytes[301]; };
static struct block blocks[2];
static volatile long long large = 90000000000;
static volatile int order, seven = 7, length = 299;

__attribute__((constructor)) static void late(void) { order = order * 10 + 2; }
__attribute__((constructor(150))) static void early(void) { order = order * 10 + 1; }

/* Each check that fails sets a bit. */
int check(void) {
    for (const Constructor *constructor = __init_array_start; constructor < __init_array_end; constructor++) (*constructor)();
    __builtin_memset(blocks[0].bytes, 'a', length);
    blocks[0].bytes[4] = 'b';
    __builtin_memcpy(&blocks[1], &blocks[0], length);
    int same = __builtin_memcmp(&blocks[0], &blocks[1], length);
    __builtin_memmove(blocks[1].bytes + 1, blocks[1].bytes, length);
    int less = __builtin_memcmp(&blocks[1], &blocks[0], length);
    __builtin_memmove(blocks[1].bytes, blocks[1].bytes + 2, length);
    return (order != 12) | (same != 0) << 1 | (less >= 0) << 2 | (blocks[1].bytes[3] != 'b' || blocks[0].bytes[299]) << 3 |
           (large / seven != 12857142857 || length / seven != 42) << 4 | (from_module(seven) != 8) << 5;
}
