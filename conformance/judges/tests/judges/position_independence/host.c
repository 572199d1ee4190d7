#include <stdio.h>
#include <stdlib.h>

extern int counter;
double weigh(int);
const char *word(int);
void *own_address(void);
int parse(const char *);
void stretch(int, int *);

int bonus = 100;

int doubled(int x) { return 2 * x; }

int main(void) {
    double sum = parse("3");
    int stretched = 0;
    for (int i = 0; i < 6; i++) sum += weigh(i);
    stretch(0, &stretched);
    stretch(1, &stretched);
    printf("sum %.2f, counter %d, word %s, same %d, stretched %d\n", sum, counter, word(1), own_address() == (void *) word,
           stretched);
    return 0;
}
