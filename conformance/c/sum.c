#include <jni.h>

JNIEXPORT jlong JNICALL Java_Sum_sum(JNIEnv *env, jclass type, jintArray numbers, jobject sum) {
    if (!sum) {
        (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalStateException"), "no sum");
        return 0;
    }
    jmethodID add = (*env)->GetMethodID(env, type, "add", "(I)V");
    for (jsize i = 0; i < (*env)->GetArrayLength(env, numbers); i++) {
        jint number;
        (*env)->GetIntArrayRegion(env, numbers, i, 1, &number);
        (*env)->CallVoidMethod(env, sum, add, number);
    }
    return (*env)->GetLongField(env, sum, (*env)->GetFieldID(env, type, "total", "J"));
}

JNIEXPORT jstring JNICALL Java_Sum_nest(JNIEnv *env, jclass type, jint depth, jstring text) {
    jmethodID deeper = (*env)->GetStaticMethodID(env, type, "deeper", "(ILjava/lang/String;)Ljava/lang/String;");
    return (*env)->CallStaticObjectMethod(env, type, deeper, depth, text);
}

static jfloat pass_list(JNIEnv *env, jobject self, jmethodID method, ...) {
    va_list arguments;
    va_start(arguments, method);
    jfloat result = (*env)->CallFloatMethodV(env, self, method, arguments);
    va_end(arguments);
    return result;
}

#define MANY 1, (jlong) -2 << 33, 3.0, 4.0f, (jlong) 5, 6.0, 7.0, 8.0, 9.0, 10.0, 11.0, 12.0, 13, s, b, j, 'q', 100, 20, 3, z

JNIEXPORT jdouble JNICALL Java_Sum_mix(JNIEnv *env, jobject self, jbyte b, jdouble d, jlong j, jfloat f, jchar c,
                                       jstring s, jshort h, jboolean z, jint i, jlong k, jdouble e) {
    jclass type = (*env)->GetObjectClass(env, self);
    jmethodID many = (*env)->GetMethodID(env, type, "many", "(IJDFJDDDDDDDILjava/lang/String;BJCIIIZ)F");
    jfloat results = (*env)->CallFloatMethod(env, self, many, MANY);
    results += (*env)->CallNonvirtualFloatMethod(env, self, type, many, MANY);
    results += pass_list(env, self, many, MANY);
    return b + d + j + f + c + (*env)->GetStringLength(env, s) + h + z + i + k + e + 2 * results;
}
