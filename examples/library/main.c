#include <pthread.h>
#include <stdio.h>

#include "words.h"

static void *add_often(void *line) {
    for (int i = 0; i < 20000; i++) words_add(line);
    return NULL;
}

int main(void) {
    if (!words_commonest()) printf("%s\n", cortado_take_exception());

    pthread_t other;
    pthread_create(&other, NULL, add_often, "milk and coffee");
    add_often("coffee with no milk is coffee");
    pthread_join(other, NULL);
    printf("%s: %d\n", words_commonest(), words_count("coffee"));
    return 0;
}
