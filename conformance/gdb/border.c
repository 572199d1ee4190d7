#include <jni.h>

int exported(int passed);

JNIEXPORT jint JNICALL Java_com_acme_Border_outer(JNIEnv *env, jclass type, jint count) {
    jmethodID inner = (*env)->GetStaticMethodID(env, type, "inner", "(I)I"); // @c-outer
    jint doubled = 2 * count; // @c-doubled
    jint result = (*env)->CallStaticIntMethod(env, type, inner, doubled); // @c-call
    return result + 1; // @c-return
}

int relay(int amount) {
    int answer = exported(amount + 1); // @c-relay
    return answer; // @c-relayed
}

int square(int side) {
    return side * side; // @c-square
}
