/* Two C tasks beside the threads of Meter.java. One sends it readings, and the other prints what it makes of them. */
#include "FreeRTOS.h"
#include "board.h"
#include "java.h"
#include "queue.h"
#include "semphr.h"
#include "task.h"

enum { BATCHES = 3, READINGS_IN_BATCH = 100 };

static QueueHandle_t readings;
static SemaphoreHandle_t batch_is_ready;

/* It is more urgent than Java and never calls it, so no collection delays it. */
static void sense(void *unused) {
    TickType_t start = xTaskGetTickCount();
    for (int32_t count = 1; count <= BATCHES * READINGS_IN_BATCH; count++) {
        vTaskDelay(1);
        int32_t reading = count * count % 1000;
        if (xTaskGetTickCount() - start != count) board_print("the sensor is late");
        if (!xQueueSend(readings, &reading, 0)) board_print("a reading is lost");
    }
    vTaskDelete(NULL);
}

static void report(void *unused) {
    meter_start(readings, batch_is_ready, READINGS_IN_BATCH);
    xTaskCreate(sense, "sensor", 256, NULL, 12, NULL);
    for (int batch = 0; batch < BATCHES; batch++) {
        xSemaphoreTake(batch_is_ready, portMAX_DELAY);
        board_print(meter_summary());
    }
    board_exit(0);
}

int main(void) {
    readings = xQueueCreate(16, sizeof(int32_t));
    batch_is_ready = xSemaphoreCreateBinary();
    xTaskCreate(report, "report", 2048, NULL, 6, NULL);
    vTaskStartScheduler();
    return 1;
}
