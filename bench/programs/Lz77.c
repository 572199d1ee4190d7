/* The twin of Lz77.java. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SHORTEST = 4, LONGEST = 130, WINDOW = 8192, TRIES = 16, BUCKETS = 4096 };
static uint32_t seed = 0x12345;

static int random_below(int bound)
{
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8) % bound;
}

static int min(int x, int y) { return x < y ? x : y; }

static int hash(const uint8_t *text, int at)
{
    return (uint32_t)(text[at] << 16 | text[at + 1] << 8 | text[at + 2]) * 0x1E35A7BD >> 20;
}

static int match_length(const uint8_t *text, int earlier, int at, int limit)
{
    int length = 0;
    while (length < limit && text[earlier + length] == text[at + length]) length++;
    return length;
}

static int compress(const uint8_t *text, int size, uint8_t *out, int *latest, int *previous)
{
    for (int i = 0; i < BUCKETS; i++) latest[i] = -1;
    int written = 0;
    for (int at = 0; at < size;) {
        int best = 0, distance = 0;
        if (size - at >= SHORTEST) {
            int bucket = hash(text, at), earlier = latest[bucket], limit = min(LONGEST, size - at);
            previous[at] = earlier;
            latest[bucket] = at;
            for (int tries = TRIES; tries > 0 && earlier >= 0 && at - earlier < WINDOW; tries--) {
                int length = match_length(text, earlier, at, limit);
                if (length > best) {
                    best = length;
                    distance = at - earlier;
                }
                earlier = previous[earlier];
            }
        }
        if (best < SHORTEST) {
            out[written++] = text[at++];
        } else {
            out[written++] = 128 + best - SHORTEST;
            out[written++] = distance >> 8;
            out[written++] = distance;
            at += best;
        }
    }
    return written;
}

static int expand(const uint8_t *packed, int size, uint8_t *out)
{
    int written = 0;
    for (int at = 0; at < size;) {
        int code = packed[at++];
        if (code < 128) {
            out[written++] = code;
            continue;
        }
        int from = written - (packed[at] << 8 | packed[at + 1]);
        at += 2;
        for (int left = code - 128 + SHORTEST; left > 0; left--) out[written++] = out[from++];
    }
    return written;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 0;
    int size = 60000 + rounds % 11;
    uint8_t *text = malloc(size), *packed = malloc(size), *restored = malloc(size);
    int *latest = malloc(BUCKETS * sizeof *latest), *previous = malloc(size * sizeof *previous);
    for (int i = 0; i < size;) {
        int from = i < 100 || random_below(3) == 0 ? -1 : i - 1 - random_below(min(i, 4000));
        for (int left = 1 + random_below(12); left > 0 && i < size; left--) {
            text[i++] = from < 0 ? 'a' + random_below(8) : text[from++];
        }
    }
    int checksum = 0;
    for (int round = 0; round < rounds; round++) {
        int changed = random_below(size);
        text[changed] = 'a' + random_below(26);
        int packed_size = compress(text, size, packed, latest, previous);
        int restored_size = expand(packed, packed_size, restored);
        checksum = checksum * 31 + packed_size;
        for (int i = 0; i < restored_size; i++) checksum += restored[i] ^ i;
    }
    printf("%d\n", checksum);
}
