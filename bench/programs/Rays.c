/* The twin of Rays.java. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 64, SPHERES = 12, BOUNCES = 3 };
typedef struct { double x, y, z; } Vector;
typedef struct { Vector centre; double radius; } Sphere;

static const Vector LIGHT = {0.48, 0.64, -0.6};
static uint32_t seed = 0x5CE7E;

static double next_random(void)
{
    seed = seed * 1664525 + 1013904223;
    return (int)(seed >> 8) / 16777216.0 - 0.5;
}

static Vector plus(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vector minus(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vector times(Vector a, double factor) { return (Vector){a.x * factor, a.y * factor, a.z * factor}; }
static double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static Vector unit(Vector a) { return times(a, 1 / sqrt(dot(a, a))); }

static double distance_to(const Sphere *sphere, Vector origin, Vector direction)
{
    Vector offset = minus(sphere->centre, origin);
    double along = dot(offset, direction);
    double square = along * along - dot(offset, offset) + sphere->radius * sphere->radius;
    return square < 0 ? -1 : along - sqrt(square);
}

static double trace(const Sphere *scene, Vector origin, Vector direction)
{
    double brightness = 0, weight = 1;
    for (int bounce = 0; bounce < BOUNCES; bounce++) {
        const Sphere *hit = NULL;
        double nearest = 1e9;
        for (int i = 0; i < SPHERES; i++) {
            double distance = distance_to(&scene[i], origin, direction);
            if (distance > 1e-6 && distance < nearest) {
                nearest = distance;
                hit = &scene[i];
            }
        }
        if (!hit) break;
        origin = plus(origin, times(direction, nearest));
        Vector normal = unit(minus(origin, hit->centre));
        double light = dot(normal, LIGHT);
        if (light > 0) brightness += weight * light;
        direction = minus(direction, times(normal, 2 * dot(direction, normal)));
        weight *= 0.5;
    }
    return brightness;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? atoi(argv[1]) : 0;
    Sphere scene[SPHERES];
    for (int i = 0; i < SPHERES; i++) {
        scene[i].centre.x = 8 * next_random();
        scene[i].centre.y = 8 * next_random();
        scene[i].centre.z = 10 + 4 * next_random();
        scene[i].radius = 1.5 + next_random();
    }
    int checksum = 0;
    for (int round = 0; round < rounds; round++) {
        Vector eye = {0};
        eye.x = next_random();
        eye.y = next_random();
        for (int pixel = 0; pixel < SIZE * SIZE; pixel++) {
            Vector direction = unit((Vector){pixel % SIZE - SIZE / 2, pixel / SIZE - SIZE / 2, SIZE});
            checksum = checksum * 31 + (int)(255 * trace(scene, eye, direction));
        }
    }
    printf("%d\n", checksum);
}
