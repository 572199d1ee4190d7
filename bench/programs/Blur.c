/* The twin of Blur.java. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t seed = 0x0DDBA11;

static int next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return seed >> 24;
}

static void blur(int **from, int **to, int width, int height)
{
    for (int y = 1; y < height - 1; y++) {
        int *above = from[y - 1], *row = from[y], *below = from[y + 1];
        for (int x = 1; x < width - 1; x++) {
            int corners = above[x - 1] + above[x + 1] + below[x - 1] + below[x + 1];
            int sides = above[x] + below[x] + row[x - 1] + row[x + 1];
            to[y][x] = (corners + 2 * sides + 4 * row[x]) >> 4;
        }
    }
}

static void edges(int **from, uint8_t *to, int width, int height)
{
    for (int y = 1; y < height; y++) {
        for (int x = 1; x < width; x++) {
            int slope = abs(from[y][x] - from[y][x - 1]) + abs(from[y][x] - from[y - 1][x]);
            to[y * width + x] = slope < 255 ? slope : 255;
        }
    }
}

static int weigh(const uint8_t *pixels, int count)
{
    int histogram[256] = {0};
    for (int i = 0; i < count; i++) histogram[pixels[i]]++;
    int sum = 0;
    for (int level = 0; level < 256; level++) sum = sum * 7 + histogram[level];
    return sum;
}

static int **new_image(int width, int height)
{
    int **rows = malloc(height * sizeof *rows);
    for (int y = 0; y < height; y++) rows[y] = calloc(width, sizeof **rows);
    return rows;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 0;
    int width = 200 + rounds % 7, height = 150 + rounds % 5;
    int **image = new_image(width, height), **smooth = new_image(width, height);
    uint8_t *slopes = calloc(width, height);
    int checksum = 0;
    for (int round = 0; round < rounds; round++) {
        for (int y = 0; y < height; y++) {
            for (int x = 0; x < width; x++) image[y][x] = next_random();
        }
        blur(image, smooth, width, height);
        blur(smooth, image, width, height);
        edges(image, slopes, width, height);
        checksum = checksum * 31 + weigh(slopes, width * height);
    }
    printf("%d\n", checksum);
}
