/* Uses a Java library through JNI's invocation API, from two threads, with a signal handler of its own. */
#include <jni.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>

static JavaVM *vm;
static jclass embedded;
static char greetings[2][64];
static volatile sig_atomic_t signals;

static void count(int signal) { signals++; }

static jint square(JNIEnv *env, jclass type, jint x) { return x * x; }

static void greet(JNIEnv *env, int number) {
    jmethodID method = (*env)->GetStaticMethodID(env, embedded, "greet", "(I)Ljava/lang/String;");
    for (int i = 0; i < 10; i++) {
        jstring text = (*env)->CallStaticObjectMethod(env, embedded, method, number + 2);
        (*env)->GetStringUTFRegion(env, text, 0, (*env)->GetStringLength(env, text), greetings[number]);
    }
}

static void *other(void *unused) {
    JNIEnv *env;
    (*vm)->AttachCurrentThread(vm, (void **) &env, NULL);
    greet(env, 1);
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

int main(void) {
    static const int handled[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGSEGV};
    struct sigaction action = {.sa_handler = count};
    for (int i = 0; i < 5; i++) sigaction(handled[i], &action, NULL);

    JNIEnv *env;
    JavaVM *found;
    jsize before, after;
    JavaVMOption options[] = {{"-Dgreeting=hello"}, {"-Xmx64m"}};
    JavaVMInitArgs arguments = {JNI_VERSION_1_8, 2, options, JNI_FALSE};
    JNI_GetCreatedJavaVMs(&found, 1, &before);
    if (JNI_GetDefaultJavaVMInitArgs(&arguments) || JNI_CreateJavaVM(&vm, (void **) &env, &arguments)) return 1;
    JNI_GetCreatedJavaVMs(&found, 1, &after);
    if (before != 0 || after != 1 || found != vm || JNI_CreateJavaVM(&found, (void **) &env, &arguments) != JNI_EEXIST) return 2;
    embedded = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "Embedded"));
    (*env)->RegisterNatives(env, embedded, &(JNINativeMethod){"fromHost", "(I)I", square}, 1);

    pthread_t thread;
    pthread_create(&thread, NULL, other, NULL);
    greet(env, 0);
    pthread_join(thread, NULL);
    (*env)->CallStaticVoidMethod(env, embedded, (*env)->GetStaticMethodID(env, embedded, "finish", "()V"));
    for (int i = 0; i < 5; i++) raise(handled[i]);
    printf("%s\n%s\n%d signals\n", greetings[0], greetings[1], signals);
    fflush(stdout);
    return (*vm)->DestroyJavaVM(vm);
}
