#include <dlfcn.h>
#include <jni.h>
#include <stddef.h>

static void *zip;

JNIEXPORT void JNICALL Java_JdkZip_bind(JNIEnv *env, jclass type, jstring library) {
    zip = dlopen((*env)->GetStringUTFChars(env, library, NULL), RTLD_NOW | RTLD_NOLOAD);
    JNINativeMethod methods[] = {
        {"crc", "(I[BII)I", dlsym(zip, "Java_java_util_zip_CRC32_updateBytes0")},
        {"newDeflater", "(IIZ)J", dlsym(zip, "Java_java_util_zip_Deflater_init")},
    };
    (*env)->RegisterNatives(env, type, methods, 2);
}

/* These take the JVM's raw monitors. */
JNIEXPORT jstring JNICALL Java_JdkZip_read(JNIEnv *env, jclass type, jstring archive, jstring name) {
    void *(*open)(const char *, char **) = dlsym(zip, "ZIP_Open");
    void *(*find)(void *, const char *, jint *, jint *) = dlsym(zip, "ZIP_FindEntry");
    jboolean (*read)(void *, void *, char *, char *) = dlsym(zip, "ZIP_ReadEntry");
    char *message, contents[64] = "", found[64];
    jint size, name_length;
    void *file = open((*env)->GetStringUTFChars(env, archive, NULL), &message);
    read(file, find(file, (*env)->GetStringUTFChars(env, name, NULL), &size, &name_length), contents, found);
    return (*env)->NewStringUTF(env, contents);
}
