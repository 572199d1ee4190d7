/* Cortado's port for FreeRTOS 11. The kernel has no console, so the firmware itself defines cortado_port_read,
 * cortado_port_write and cortado_port_exit. The macros that start with CORTADO_ can be set in FreeRTOSConfig.h. */
#include "cortado_port.h"

#include "FreeRTOS.h"
#include "semphr.h"
#include "task.h"

#if configNUMBER_OF_CORES > 1
#error "Cortado's code for a board is for one CPU"
#endif
#if !configUSE_MUTEXES || !configUSE_RECURSIVE_MUTEXES || !configSUPPORT_DYNAMIC_ALLOCATION
#error "set configUSE_MUTEXES, configUSE_RECURSIVE_MUTEXES and configSUPPORT_DYNAMIC_ALLOCATION to 1"
#endif
#if !configUSE_TRACE_FACILITY || !configRECORD_STACK_HIGH_ADDRESS
#error "set configUSE_TRACE_FACILITY and configRECORD_STACK_HIGH_ADDRESS to 1, so that the kernel tells where stacks are"
#endif
#if !INCLUDE_vTaskDelete || !INCLUDE_vTaskPrioritySet || !INCLUDE_uxTaskPriorityGet || !INCLUDE_xTaskGetSchedulerState
#error "set INCLUDE_vTaskDelete, INCLUDE_vTaskPrioritySet, INCLUDE_uxTaskPriorityGet and INCLUDE_xTaskGetSchedulerState to 1"
#endif

/* The kernel's priority for a level. */
#ifndef CORTADO_PRIORITY
#if configMAX_PRIORITIES <= 10
#error "set configMAX_PRIORITIES above Thread.MAX_PRIORITY, which is 10, or define CORTADO_PRIORITY(level)"
#endif
#define CORTADO_PRIORITY(level) (level)
#endif

/* The thread-local pointer and the notification that the port takes from each task. The kernel uses notification 0. */
#ifndef CORTADO_POINTER_INDEX
#if configNUM_THREAD_LOCAL_STORAGE_POINTERS < 1
#error "set configNUM_THREAD_LOCAL_STORAGE_POINTERS to one more than the firmware uses"
#endif
#define CORTADO_POINTER_INDEX (configNUM_THREAD_LOCAL_STORAGE_POINTERS - 1)
#endif
#ifndef CORTADO_NOTIFICATION_INDEX
#if configTASK_NOTIFICATION_ARRAY_ENTRIES < 2
#error "set configTASK_NOTIFICATION_ARRAY_ENTRIES to one more than the firmware uses, and at least 2"
#endif
#define CORTADO_NOTIFICATION_INDEX (configTASK_NOTIFICATION_ARRAY_ENTRIES - 1)
#endif

/* When the scheduler started, in nanoseconds since 1970. It may read a variable. */
#ifndef CORTADO_START_TIME
#define CORTADO_START_TIME 0
#endif

/* The port's words in a task. */
enum { HANDLE, HAS_LOAN, OWN_PRIORITY };

static SemaphoreHandle_t volatile locks[CORTADO_LOCKS];

#define FAIL(message) (cortado_port_write(2, message "\n", sizeof message), cortado_port_exit(134))

static TaskHandle_t handle_of(const struct cortado_task *task) { return (TaskHandle_t) task->port[HANDLE]; }

static void live(void *argument) {
    struct cortado_task *task = argument;
    task->run(task);
    vTaskDelete(NULL);
}

bool cortado_port_spawn(struct cortado_task *task, const char *name, size_t stack_bytes) {
    size_t words = stack_bytes / sizeof(StackType_t) + 1;
    TaskHandle_t handle;
    if ((configSTACK_DEPTH_TYPE) words != words) return false;
    if (xTaskCreate(live, name, words, task, tskIDLE_PRIORITY, &handle) != pdPASS) return false;
    task->port[HANDLE] = (uintptr_t) handle;
    return true;
}

void cortado_port_attach(struct cortado_task *task) {
    vTaskSetThreadLocalStoragePointer(NULL, CORTADO_POINTER_INDEX, task);
    if (task) {
        TaskStatus_t status;
        vTaskGetInfo(NULL, &status, pdFALSE, eRunning);
        task->port[HANDLE] = (uintptr_t) status.xHandle;
        task->stack_start = status.pxStackBase;
        task->stack_end = status.pxEndOfStack + 1;
    }
}

struct cortado_task *cortado_port_self(void) {
    if (xTaskGetSchedulerState() != taskSCHEDULER_RUNNING) FAIL("C has called Java while the scheduler is not running");
    return pvTaskGetThreadLocalStoragePointer(NULL, CORTADO_POINTER_INDEX);
}

bool cortado_port_set_priority(struct cortado_task *task, int level) {
    UBaseType_t priority = CORTADO_PRIORITY(level);
    vTaskPrioritySet(handle_of(task), priority < configMAX_PRIORITIES ? priority : configMAX_PRIORITIES - 1);
    return priority < configMAX_PRIORITIES;
}

bool cortado_port_lend_priority(struct cortado_task *task) {
    UBaseType_t present = uxTaskBasePriorityGet(handle_of(task)), lent = uxTaskPriorityGet(NULL);
    if (lent <= present) return false;
    if (!task->port[HAS_LOAN]) task->port[OWN_PRIORITY] = present;
    task->port[HAS_LOAN] = true;
    vTaskPrioritySet(handle_of(task), lent);
    return true;
}

void cortado_port_restore_priority(struct cortado_task *task) {
    task->port[HAS_LOAN] = false;
    vTaskPrioritySet(handle_of(task), task->port[OWN_PRIORITY]);
}

void cortado_port_lock(int lock) {
    if (!locks[lock]) {
        vTaskSuspendAll();
        if (!locks[lock]) locks[lock] = xSemaphoreCreateRecursiveMutex();
        xTaskResumeAll();
        if (!locks[lock]) FAIL("no memory for Java's locks");
    }
    /* Without INCLUDE_vTaskSuspend, even the longest delay ends. */
    while (xSemaphoreTakeRecursive(locks[lock], portMAX_DELAY) != pdPASS) {}
}

void cortado_port_unlock(int lock) { xSemaphoreGiveRecursive(locks[lock]); }

void cortado_port_wait(uint32_t microseconds) {
    if (microseconds == 0) {
        taskYIELD();
        return;
    }
    uint32_t ticks = (microseconds - 1) / ((1000000 - 1) / configTICK_RATE_HZ + 1) + 1;
    ulTaskNotifyTakeIndexed(CORTADO_NOTIFICATION_INDEX, pdTRUE, ticks < portMAX_DELAY ? ticks : portMAX_DELAY - 1);
}

void cortado_port_signal(struct cortado_task *task) { xTaskNotifyGiveIndexed(handle_of(task), CORTADO_NOTIFICATION_INDEX); }

int64_t cortado_port_time(int clock) {
    /* This is the only call that tells how often the count of ticks has wrapped. */
    TimeOut_t now;
    vTaskSetTimeOutState(&now);
    uint64_t ticks = (uint64_t) now.xOverflowCount * ((uint64_t) portMAX_DELAY + 1) + now.xTimeOnEntering;
    return (int64_t) ticks * (1000000000 / configTICK_RATE_HZ) + (clock == CORTADO_CALENDAR_CLOCK ? CORTADO_START_TIME : 0);
}

void *cortado_port_allocate(size_t bytes) { return pvPortMalloc(bytes); }

void cortado_port_free(void *memory) { vPortFree(memory); }
