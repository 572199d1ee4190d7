#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

/* For each board: an interrupt, how to raise and lower it, and the register in which Java has the thread's context. */
#if defined __ARM_ARCH_7M__
int device_line = 9;
#define SET_LINE(on) (*(volatile uint32_t *) ((on) ? 0xe000e200 : 0xe000e280) = 0x200)
#define CONTEXT "r9"
#elif defined __arm__
int device_line = 1;
#define SET_LINE(on) (*(volatile uint32_t *) ((on) ? 0x10140018 : 0x1014001c) = 2)
#define CONTEXT "r9"
#elif defined __mips__
int device_line = 4;
#define SET_LINE(on) (*(volatile uint8_t *) 0xbf000908 = (on) ? 2 : 0)
#define CONTEXT "$30"
#elif defined __powerpc__
int device_line = 4;
#define SET_LINE(on) (*(volatile uint8_t *) 0x800003f9 = (on) ? 2 : 0)
#define CONTEXT "r14"
#else
int device_line = 4;
#define SET_LINE(on) __asm__ volatile("outb %b0, %w1" : : "a"((on) ? 2 : 0), "d"(0x3f9))
#define CONTEXT "esi"
#endif

static volatile int served;

void serve_device(void) {
    SET_LINE(false);
    served++;
#ifdef __mips__
    /* As position-independent code may. */
    __asm__ volatile("move $28, $0");
#endif
}

bool suffer_interrupt(void) {
    register uint32_t held __asm__(CONTEXT) = 0xdead0001;
    int before = served;
    __asm__ volatile("" : "+r"(held));
    SET_LINE(true);
    while (served == before) __asm__ volatile("" : "+r"(held));
    __asm__ volatile("" : "+r"(held));
#ifdef __mips__
    register uint32_t table __asm__("$28");
    __asm__ volatile("" : "=r"(table));
    if (!table) return false;
#endif
    return held == 0xdead0001;
}

JNIEXPORT jint JNICALL Java_Interrupted_sumOfSquares(JNIEnv *env, jclass type, jintArray array) {
    jmethodID square = (*env)->GetStaticMethodID(env, type, "square", "(I)I");
    jint *numbers = (*env)->GetIntArrayElements(env, array, NULL), sum = 0;
    for (jsize i = 0; i < (*env)->GetArrayLength(env, array); i++) {
        sum += suffer_interrupt() ? (*env)->CallStaticIntMethod(env, type, square, numbers[i]) : -1000;
    }
    (*env)->ReleaseIntArrayElements(env, array, numbers, JNI_ABORT);
    return sum;
}
