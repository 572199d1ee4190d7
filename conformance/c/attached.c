#include <jni.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct job {
    JavaVM *vm;
    jclass type;
    int number, rounds;
    pthread_t thread;
};

static void *run(void *argument) {
    struct job *job = argument;
    JavaVM *vm = job->vm;
    JNIEnv *env;
    char name[16];
    snprintf(name, sizeof name, "c-%d", job->number);
    JavaVMAttachArgs arguments = {JNI_VERSION_1_8, name, NULL};
    for (int round = 0; round < job->rounds;) {
        if ((*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8) != JNI_EDETACHED) abort();
        (job->number % 2 ? (*vm)->AttachCurrentThreadAsDaemon : (*vm)->AttachCurrentThread)(vm, (void **) &env, &arguments);
        jmethodID work = (*env)->GetStaticMethodID(env, job->type, "work", "(I)V");
        /* Detaching releases it. */
        if (round == 0) (*env)->MonitorEnter(env, job->type);
        do (*env)->CallStaticVoidMethod(env, job->type, work, round);
        while (++round % 10 != 1 && round < job->rounds);
        if ((*env)->ExceptionCheck(env) || (*vm)->DetachCurrentThread(vm) != JNI_OK) abort();
    }
    return NULL;
}

JNIEXPORT void JNICALL Java_Attached_inThreads(JNIEnv *env, jclass type, jint count, jint rounds) {
    struct job jobs[count];
    for (int i = 0; i < count; i++) {
        jobs[i] = (struct job){.type = (*env)->NewGlobalRef(env, type), .number = 10 * count + i, .rounds = rounds};
        (*env)->GetJavaVM(env, &jobs[i].vm);
        pthread_create(&jobs[i].thread, NULL, run, &jobs[i]);
    }
    for (int i = 0; i < count; i++) pthread_join(jobs[i].thread, NULL);
    /* The C library flushes this when the program ends. */
    if (count > 1) printf("joined\n");
}

JNIEXPORT void JNICALL Java_Attached_fill(JNIEnv *env, jclass type, jbyteArray array, jbyte value) {
    jsize length = (*env)->GetArrayLength(env, array);
    jbyte *bytes = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    sched_yield();
    memset(bytes, value, length);
    (*env)->ReleasePrimitiveArrayCritical(env, array, bytes, 0);
}
