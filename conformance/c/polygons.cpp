#include <jni.h>

#include <cstdio>
#include <memory>

#include "shapes.h"

static struct Title {
    std::string text = std::string("polygons") + '!';
    ~Title() { std::printf("%s ends\n", text.c_str()); }
} title;

static thread_local int depth;

struct Guard {
    JNIEnv *env;
    jclass type;
    int level = depth++;
    ~Guard() {
        env->CallStaticVoidMethod(type, env->GetStaticMethodID(type, "cleanUp", "(I)V"), level);
        depth--;
    }
};

extern "C" JNIEXPORT jstring JNICALL Java_Polygons_title(JNIEnv *env, jclass) {
    // Java does not share this buffer, so nothing of C++'s may wait in it.
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    return env->NewStringUTF(title.text.c_str());
}

extern "C" JNIEXPORT jint JNICALL Java_Polygons_next(JNIEnv *, jclass) {
    return next_number();
}

extern "C" JNIEXPORT jstring JNICALL Java_Polygons_describe(JNIEnv *env, jclass type, jint sides) {
    try {
        std::string name;
        {
            Guard guard{env, type};
            name = std::unique_ptr<Shape>(make(sides))->name();
        }
        return env->NewStringUTF(name.c_str());
    } catch (const Flat &flat) {
        env->ThrowNew(env->FindClass("java/lang/IllegalArgumentException"), flat.what());
        return nullptr;
    }
}
