#include <jni.h>

static jfieldID field;
static jmethodID add;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_6);
    jclass type = (*env)->FindClass(env, "Natives");
    field = (*env)->GetFieldID(env, type, "field", "I");
    add = (*env)->GetStaticMethodID(env, type, "add", "(II)I");
    return JNI_VERSION_1_6;
}

JNIEXPORT jint JNICALL Java_Natives_numbers(JNIEnv *env, jclass type, jint sum, jint value) {
    return sum + value;
}

JNIEXPORT jint JNICALL Java_Natives_objects(JNIEnv *env, jobject self, jint sum, jobject object) {
    return sum + (object != NULL);
}

JNIEXPORT jint JNICALL Java_Natives_field(JNIEnv *env, jobject self, jint sum) {
    return sum + (*env)->GetIntField(env, self, field);
}

JNIEXPORT jint JNICALL Java_Natives_critical(JNIEnv *env, jclass type, jint sum, jintArray array) {
    jint *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    sum += elements[0];
    (*env)->ReleasePrimitiveArrayCritical(env, array, elements, JNI_ABORT);
    return sum;
}

JNIEXPORT jint JNICALL Java_Natives_callback(JNIEnv *env, jclass type, jint sum, jint value) {
    return (*env)->CallStaticIntMethod(env, type, add, sum, value);
}
