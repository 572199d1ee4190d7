#include "FreeRTOS.h"
#include "board.h"
#include "java.h"
#include "task.h"

static volatile bool hogging;

const char *own_name(void) { return pcTaskGetName(NULL); }

int own_priority(void) { return uxTaskPriorityGet(NULL); }

bool is_hogging(void) { return hogging; }

static void hog(void *ticks) {
    vTaskDelay(3);
    hogging = true;
    for (TickType_t start = xTaskGetTickCount(); xTaskGetTickCount() - start < (TickType_t) ticks;) {}
    hogging = false;
    vTaskDelete(NULL);
}

void start_hog(int priority, int ticks) { xTaskCreate(hog, "hog", 256, (void *) ticks, priority, NULL); }

static void visitor(void *unused) {
    visit();
    if (cortado_detach_thread() != 0) board_print("the visitor cannot detach");
    vTaskDelete(NULL);
}

void start_visitor(int stack_bytes) { xTaskCreate(visitor, "visitor", stack_bytes / sizeof(StackType_t), NULL, 8, NULL); }

int recurse_in_c(int depth) {
    volatile char bytes[480];
    for (unsigned i = 0; i < sizeof bytes; i++) bytes[i] = 1;
    return recurse(depth) + bytes[0];
}

static void first(void *unused) {
    scheduling_run();
    board_exit(1);
}

int main(void) {
    xTaskCreate(first, "first", 2048, NULL, 5, NULL);
    vTaskStartScheduler();
    return 1;
}
