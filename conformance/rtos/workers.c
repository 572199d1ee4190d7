#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

int workers_make(int number);
void workers_start(int count, sem_t *done), workers_report(void), cortado_stop(void);

enum { MAKERS = 2, WORKERS = 3, ITEMS = 200 };

/* A queue of one item. */
static sem_t is_empty, is_full;
static int slot;

static void queue_put(int item) {
    sem_wait(&is_empty);
    slot = item;
    sem_post(&is_full);
}

void queue_take(int *item) {
    sem_wait(&is_full);
    *item = slot;
    sem_post(&is_empty);
}

static void *make(void *unused) {
    for (int number = 1; number <= ITEMS; number++) queue_put(workers_make(number));
    return unused;
}

int main(void) {
    static sem_t done;
    pthread_t makers[MAKERS];
    sem_init(&is_empty, 0, 1);
    sem_init(&is_full, 0, 0);
    sem_init(&done, 0, 0);
    workers_start(WORKERS, &done);
    for (int i = 0; i < MAKERS; i++) pthread_create(&makers[i], NULL, make, NULL);
    for (int i = 0; i < MAKERS; i++) pthread_join(makers[i], NULL);
    for (int i = 0; i < WORKERS; i++) queue_put(0);
    for (int i = 0; i < WORKERS; i++) sem_wait(&done);
    workers_report();
    cortado_stop();
    puts("stopped");
    return 0;
}
