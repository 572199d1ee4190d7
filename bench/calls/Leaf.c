#include <stdio.h>
#include <stdlib.h>

int mix(int sum, int value);

int main(int argc, char **argv) {
    int count = atoi(argv[1]), sum = 0;
    for (int i = 0; i < count; i++) sum = mix(sum, i);
    printf("%d\n", sum);
    return 0;
}
