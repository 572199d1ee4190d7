/* Cortado's port for POSIX threads. It also needs pthread_getattr_np, since POSIX has no way to find a thread's stack. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "cortado_port.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* QEMU's user mode hangs on a mutex that inherits priority, if the byte order is not the host's. */
#ifndef CORTADO_MUTEX_PROTOCOL
#define CORTADO_MUTEX_PROTOCOL PTHREAD_PRIO_INHERIT
#endif

int cortado_detach_thread(void);

enum { ORDINARY_LEVELS = 10, NANOS_PER_SECOND = 1000000000 };

/* The port's words in a task. */
enum { THREAD, BELL, HAS_LOAN, OWN_POLICY, OWN_PRIORITY };

/* What a thread sleeps on. */
struct bell {
    pthread_mutex_t mutex;
    pthread_cond_t condition;
    bool has_rung;
};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_mutex_t locks[CORTADO_LOCKS];
static pthread_key_t ending;
static _Thread_local struct cortado_task *own_task;
static _Thread_local struct bell own_bell;

static void require(int error, const char *call) {
    if (error) {
        fprintf(stderr, "%s: %s\n", call, strerror(error));
        _exit(134);
    }
}

static void make_mutex(pthread_mutex_t *mutex, int type) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setprotocol(&attributes, CORTADO_MUTEX_PROTOCOL);
    /* Not every system can inherit priority. */
    if (pthread_mutex_init(mutex, &attributes) != 0) {
        pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_NONE);
        require(pthread_mutex_init(mutex, &attributes), "pthread_mutex_init");
    }
    pthread_mutexattr_destroy(&attributes);
}

static void detach(void *task) {
    (void) task;
    cortado_detach_thread();
}

static void start(void) {
    for (int lock = 0; lock < CORTADO_LOCKS; lock++) make_mutex(&locks[lock], PTHREAD_MUTEX_RECURSIVE);
    require(pthread_key_create(&ending, detach), "pthread_key_create");
}

static pthread_t thread_of(const struct cortado_task *task) { return (pthread_t) task->port[THREAD]; }

static void *live(void *argument) {
    struct cortado_task *task = argument;
    task->run(task);
    return NULL;
}

bool cortado_port_spawn(struct cortado_task *task, const char *name, size_t stack_bytes) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    /* A thread that a real-time one starts is an ordinary one. */
    pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
    pthread_attr_setschedpolicy(&attributes, SCHED_OTHER);
    bool has_started = pthread_attr_setstacksize(&attributes, stack_bytes + PTHREAD_STACK_MIN) == 0 &&
                       pthread_create(&thread, &attributes, live, task) == 0;
    pthread_attr_destroy(&attributes);
    if (has_started) {
        task->port[THREAD] = (uintptr_t) thread;
        pthread_setname_np(thread, name);
    }
    return has_started;
}

void cortado_port_attach(struct cortado_task *task) {
    own_task = task;
    require(pthread_setspecific(ending, task), "pthread_setspecific");
    if (!task) {
        pthread_cond_destroy(&own_bell.condition);
        pthread_mutex_destroy(&own_bell.mutex);
        return;
    }
    pthread_condattr_t steady;
    pthread_condattr_init(&steady);
    pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
    require(pthread_cond_init(&own_bell.condition, &steady), "pthread_cond_init");
    pthread_condattr_destroy(&steady);
    make_mutex(&own_bell.mutex, PTHREAD_MUTEX_NORMAL);
    task->port[THREAD] = (uintptr_t) pthread_self();
    task->port[BELL] = (uintptr_t) &own_bell;

    pthread_attr_t attributes;
    size_t bytes;
    require(pthread_getattr_np(pthread_self(), &attributes), "pthread_getattr_np");
    pthread_attr_getstack(&attributes, &task->stack_start, &bytes);
    pthread_attr_destroy(&attributes);
    task->stack_end = (char *) task->stack_start + bytes;
}

struct cortado_task *cortado_port_self(void) { return own_task; }

/* The ordinary levels share one priority, and the others are those of SCHED_FIFO from 1 on. */
bool cortado_port_set_priority(struct cortado_task *task, int level) {
    struct sched_param parameters = {.sched_priority = level - ORDINARY_LEVELS};
    return level <= ORDINARY_LEVELS || pthread_setschedparam(thread_of(task), SCHED_FIFO, &parameters) == 0;
}

bool cortado_port_lend_priority(struct cortado_task *task) {
    struct sched_param present, lent;
    int present_policy, lent_policy;
    bool is_raised = pthread_getschedparam(pthread_self(), &lent_policy, &lent) == 0 &&
                     pthread_getschedparam(thread_of(task), &present_policy, &present) == 0 &&
                     lent.sched_priority > present.sched_priority &&
                     pthread_setschedparam(thread_of(task), lent_policy, &lent) == 0;
    if (is_raised && !task->port[HAS_LOAN]) {
        task->port[HAS_LOAN] = true;
        task->port[OWN_POLICY] = (uintptr_t) present_policy;
        task->port[OWN_PRIORITY] = (uintptr_t) present.sched_priority;
    }
    return is_raised;
}

void cortado_port_restore_priority(struct cortado_task *task) {
    struct sched_param own = {.sched_priority = (int) task->port[OWN_PRIORITY]};
    task->port[HAS_LOAN] = false;
    pthread_setschedparam(thread_of(task), (int) task->port[OWN_POLICY], &own);
}

void cortado_port_lock(int lock) {
    pthread_once(&once, start);
    require(pthread_mutex_lock(&locks[lock]), "pthread_mutex_lock");
}

void cortado_port_unlock(int lock) { pthread_mutex_unlock(&locks[lock]); }

void cortado_port_wait(uint32_t microseconds) {
    if (microseconds == 0) {
        sched_yield();
        return;
    }
    int64_t end = cortado_port_time(CORTADO_STEADY_CLOCK) + (int64_t) microseconds * 1000;
    struct timespec deadline = {.tv_sec = end / NANOS_PER_SECOND, .tv_nsec = end % NANOS_PER_SECOND};
    pthread_mutex_lock(&own_bell.mutex);
    if (!own_bell.has_rung) pthread_cond_timedwait(&own_bell.condition, &own_bell.mutex, &deadline);
    own_bell.has_rung = false;
    pthread_mutex_unlock(&own_bell.mutex);
}

void cortado_port_signal(struct cortado_task *task) {
    struct bell *bell = (struct bell *) task->port[BELL];
    pthread_mutex_lock(&bell->mutex);
    bell->has_rung = true;
    pthread_cond_signal(&bell->condition);
    pthread_mutex_unlock(&bell->mutex);
}

int64_t cortado_port_time(int clock) {
    struct timespec now;
    clock_gettime(clock == CORTADO_STEADY_CLOCK ? CLOCK_MONOTONIC : CLOCK_REALTIME, &now);
    return (int64_t) now.tv_sec * NANOS_PER_SECOND + now.tv_nsec;
}

void *cortado_port_allocate(size_t bytes) { return malloc(bytes); }

void cortado_port_free(void *memory) { free(memory); }

int cortado_port_read(char *bytes, int count) {
    ssize_t result;
    while ((result = read(STDIN_FILENO, bytes, (size_t) count)) < 0 && errno == EINTR) {}
    return result < 0 ? 0 : (int) result;
}

/* Through the C library's streams, so that what Java and C print stays in order. */
void cortado_port_write(int stream, const char *bytes, int count) {
    FILE *file = stream == STDOUT_FILENO ? stdout : stderr;
    fwrite(bytes, 1, (size_t) count, file);
    fflush(file);
}

void cortado_port_exit(int status) { exit(status); }
