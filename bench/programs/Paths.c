/* The twin of Paths.java. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { TOWNS = 5000, ROADS = 5, FAR = 1 << 30 };
static uint32_t seed = 0x70A575;

static int random_below(int bound)
{
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8) % bound;
}

typedef struct { struct Road *roads; int distance, place; } Town;
typedef struct Road { Town *end; int length; struct Road *next; } Road;
typedef struct { Town *heap[TOWNS]; int size; } Queue;

static void put(Queue *queue, Town *town, int place)
{
    queue->heap[place] = town;
    town->place = place;
}

static void raise_town(Queue *queue, Town *town, int place)
{
    while (place > 0 && queue->heap[(place - 1) >> 1]->distance > town->distance) {
        put(queue, queue->heap[(place - 1) >> 1], place);
        place = (place - 1) >> 1;
    }
    put(queue, town, place);
}

static Town *take_nearest(Queue *queue)
{
    Town **heap = queue->heap, *nearest = heap[0], *last = heap[--queue->size];
    int place = 0;
    for (int child = 1; child < queue->size; child = 2 * place + 1) {
        if (child + 1 < queue->size && heap[child + 1]->distance < heap[child]->distance) child++;
        if (heap[child]->distance >= last->distance) break;
        put(queue, heap[child], place);
        place = child;
    }
    put(queue, last, place);
    return nearest;
}

static int explore(Town **towns, Town *start, Queue *queue)
{
    for (int i = 0; i < TOWNS; i++) towns[i]->distance = FAR;
    start->distance = 0;
    raise_town(queue, start, queue->size++);
    int total = 0;
    while (queue->size > 0) {
        Town *town = take_nearest(queue);
        total += town->distance;
        for (Road *road = town->roads; road; road = road->next) {
            int distance = town->distance + road->length;
            if (distance < road->end->distance) {
                int place = road->end->distance == FAR ? queue->size++ : road->end->place;
                road->end->distance = distance;
                raise_town(queue, road->end, place);
            }
        }
    }
    return total;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 0;
    Town **towns = malloc(TOWNS * sizeof *towns);
    for (int i = 0; i < TOWNS; i++) towns[i] = calloc(1, sizeof(Town));
    for (int i = 0; i < TOWNS * ROADS; i++) {
        Road *road = malloc(sizeof *road);
        road->end = towns[random_below(TOWNS)];
        road->length = 1 + random_below(100);
        road->next = towns[i / ROADS]->roads;
        towns[i / ROADS]->roads = road;
    }
    Queue *queue = calloc(1, sizeof *queue);
    int checksum = 0;
    for (int round = 0; round < rounds; round++) {
        checksum = checksum * 31 + explore(towns, towns[random_below(TOWNS)], queue);
    }
    printf("%d\n", checksum);
}
