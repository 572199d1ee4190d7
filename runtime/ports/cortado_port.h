/* The functions by which a Java library that was built with `cortado build --rtos` uses an RTOS. A port defines them all.
 *
 * They are called only from tasks, and never from an interrupt handler. On a board the RTOS must use one CPU, and each
 * function may take 512 bytes of stack, with what the RTOS saves there when it switches tasks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A task that runs Java, whoever made it. The runtime owns the memory, and clears it for each new task. */
struct cortado_task {
    void (*run)(struct cortado_task *task);
    void *stack_start, *stack_end; /* the lowest address of its stack, and the one past the highest */
    uintptr_t port[5];             /* for the port's own use */
};

/* Tasks */

/* Makes a task that calls task->run(task) and then ends, without touching `task` again. The runtime gives it its
 * priority next, so it is best made at the lowest. The name must be copied. Gives false if there is no room. */
bool cortado_port_spawn(struct cortado_task *task, const char *name, size_t stack_bytes);

/* Makes `task` stand for the running task, and fills in the bounds of its stack. NULL undoes that. */
void cortado_port_attach(struct cortado_task *task);

/* What the running task last gave to cortado_port_attach, or NULL. */
struct cortado_task *cortado_port_self(void);

/* Levels 1 to 10 are the priorities of Thread, and 11 to 42 those of RealtimeThread. The task may only have been
 * spawned. Gives false if the RTOS cannot make it that urgent. */
bool cortado_port_set_priority(struct cortado_task *task, int level);

/* Makes a task that the running one waits for as urgent as that. Gives false if it already was. It may be repeated. */
bool cortado_port_lend_priority(struct cortado_task *task);

/* Gives a task that has been made more urgent its own priority back. It may be the running one. */
void cortado_port_restore_priority(struct cortado_task *task);

/* Locks and waiting */

enum {
    CORTADO_BRIEF_LOCK, /* held for a few lines, or a step of the incremental collector */
    CORTADO_WORLD_LOCK, /* held to collect, and to start or end a thread */
    CORTADO_LOCKS
};

/* Each is a recursive mutex whose holder inherits priority. The first calls come before all else, and may come together. */
void cortado_port_lock(int lock);
void cortado_port_unlock(int lock);

/* Sleeps until the running task, which is attached, is signalled, or for about this long. It may return early. With 0,
 * it only lets tasks of the same priority run. */
void cortado_port_wait(uint32_t microseconds);

/* Ends a task's present or next sleep. */
void cortado_port_signal(struct cortado_task *task);

/* Time */

enum {
    CORTADO_STEADY_CLOCK,  /* never set */
    CORTADO_CALENDAR_CLOCK /* since 1970 */
};

/* In nanoseconds. */
int64_t cortado_port_time(int clock);

/* Memory */

/* Aligned at least to a word, and not cleared; NULL if there is no room. Java's heap is one such block. */
void *cortado_port_allocate(size_t bytes);
void cortado_port_free(void *memory);

/* The console, and the end */

/* Waits for at least one byte of standard input. Gives the count, or 0 at the end. */
int cortado_port_read(char *bytes, int count);

/* Writes them all, to standard output (1) or standard error (2). */
void cortado_port_write(int stream, const char *bytes, int count);

/* For System.exit, and with status 134 when Java cannot go on. It must not return. */
void cortado_port_exit(int status);

#ifdef __cplusplus
}
#endif
