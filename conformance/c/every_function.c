/* Calls every function of JNI's table, and needs no C library. */
#include <jni.h>

static JNIEnv *env;
static JavaVM *loaded_by;
static jclass tests;

#define JNI(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)
#define STATIC(name, descriptor) JNI(GetStaticMethodID, tests, name, descriptor)
#define NUMBER(value) number(#value, (jlong) (value))
#define OBJECT(value) object(#value, value)
#define THROWS(call) ((void) (call), thrown(#call))

static void number(const char *label, jlong value) {
    jstring text = JNI(NewStringUTF, label);
    JNI(CallStaticVoidMethod, tests, STATIC("number", "(Ljava/lang/String;J)V"), text, value);
    JNI(DeleteLocalRef, text);
}

static void object(const char *label, jobject value) {
    jstring text = JNI(NewStringUTF, label);
    JNI(CallStaticVoidMethod, tests, STATIC("object", "(Ljava/lang/String;Ljava/lang/Object;)V"), text, value);
    JNI(DeleteLocalRef, text);
}

static void thrown(const char *label) {
    jthrowable exception = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    object(label, exception);
}

static void collect(void) {
    JNI(CallStaticVoidMethod, tests, STATIC("collect", "()V"));
}

/* Defines a variadic function that passes its list on. */
#define LIST_CALLER(type, function, ...)                                         \
    static type by_##function(jobject receiver, jclass holder, jmethodID method, ...) { \
        va_list list;                                                            \
        va_start(list, method);                                                  \
        type result = JNI(function, __VA_ARGS__, method, list);                  \
        va_end(list);                                                            \
        return result;                                                           \
    }

#define MEMBERS(Name, name, type, letter, member, sample, SHOW)                                      \
    LIST_CALLER(type, Call##Name##MethodV, receiver)                                                 \
    LIST_CALLER(type, CallNonvirtual##Name##MethodV, receiver, holder)                               \
    LIST_CALLER(type, CallStatic##Name##MethodV, holder)                                             \
    static void members_##name(jobject child) {                                                      \
        type x = sample;                                                                             \
        jvalue values[1];                                                                            \
        values[0].member = x;                                                                        \
        jmethodID own = JNI(GetMethodID, tests, "own", "(" letter ")" letter);                       \
        jmethodID shared = STATIC("shared", "(" letter ")" letter);                                  \
        SHOW(JNI(Call##Name##Method, child, own, x));                                                \
        SHOW(by_Call##Name##MethodV(child, tests, own, x));                                          \
        SHOW(JNI(Call##Name##MethodA, child, own, values));                                          \
        SHOW(JNI(CallNonvirtual##Name##Method, child, tests, own, x));                               \
        SHOW(by_CallNonvirtual##Name##MethodV(child, tests, own, x));                                \
        SHOW(JNI(CallNonvirtual##Name##MethodA, child, tests, own, values));                         \
        SHOW(JNI(CallStatic##Name##Method, tests, shared, x));                                       \
        SHOW(by_CallStatic##Name##MethodV(child, tests, shared, x));                                 \
        SHOW(JNI(CallStatic##Name##MethodA, tests, shared, values));                                 \
        jfieldID field = JNI(GetFieldID, JNI(GetObjectClass, child), #name "Field", letter);         \
        jfieldID common = JNI(GetStaticFieldID, tests, #name "Static", letter);                      \
        type old = JNI(Get##Name##Field, child, field);                                              \
        JNI(Set##Name##Field, child, field, JNI(GetStatic##Name##Field, tests, common));             \
        JNI(SetStatic##Name##Field, tests, common, old);                                             \
        SHOW(JNI(Get##Name##Field, child, field));                                                   \
        SHOW(JNI(GetStatic##Name##Field, tests, common));                                            \
    }

#define QUARTERS(value) number(#value, (jlong) (jint) (4 * (value)))

#define PRIMITIVE(Name, name, letter, member, sample, SHOW)                \
    MEMBERS(Name, name, j##name, letter, member, sample, SHOW)             \
    static void arrays_##name(void) {                                      \
        j##name values[3] = {sample, 1, 0};                                \
        j##name##Array array = JNI(New##Name##Array, 5);                   \
        JNI(Set##Name##ArrayRegion, array, 1, 2, values);                  \
        jboolean is_copy = JNI_FALSE;                                      \
        j##name *elements = JNI(Get##Name##ArrayElements, array, &is_copy); \
        NUMBER(is_copy);                                                   \
        elements[3] = elements[1];                                         \
        JNI(Release##Name##ArrayElements, array, elements, JNI_COMMIT);    \
        elements[2] = 0;                                                   \
        JNI(Release##Name##ArrayElements, array, elements, JNI_ABORT);     \
        elements = JNI(Get##Name##ArrayElements, array, 0);                \
        elements[4] = elements[2];                                         \
        JNI(Release##Name##ArrayElements, array, elements, 0);             \
        JNI(Get##Name##ArrayRegion, array, 2, 3, values);                  \
        SHOW(values[0]), SHOW(values[1]), SHOW(values[2]);                 \
        THROWS(JNI(Get##Name##ArrayRegion, array, 3, 3, values));          \
        THROWS(JNI(Set##Name##ArrayRegion, array, -1, 1, values));         \
    }

PRIMITIVE(Boolean, boolean, "Z", z, JNI_TRUE, NUMBER)
PRIMITIVE(Byte, byte, "B", b, -100, NUMBER)
PRIMITIVE(Char, char, "C", c, 0xfff0, NUMBER)
PRIMITIVE(Short, short, "S", s, -30000, NUMBER)
PRIMITIVE(Int, int, "I", i, -2000000000, NUMBER)
PRIMITIVE(Long, long, "J", j, -5000000000000LL, NUMBER)
PRIMITIVE(Float, float, "F", f, 0.75f, QUARTERS)
PRIMITIVE(Double, double, "D", d, -1000.25, QUARTERS)
MEMBERS(Object, object, jobject, "Ljava/lang/Object;", l, JNI(NewStringUTF, "x"), OBJECT)
LIST_CALLER(jobject, NewObjectV, holder)

static void void_lists(jobject child, jmethodID act, jmethodID shared, ...) {
    va_list lists[3];
    for (int i = 0; i < 3; i++) va_start(lists[i], shared);
    JNI(CallVoidMethodV, child, act, lists[0]);
    JNI(CallNonvirtualVoidMethodV, child, tests, act, lists[1]);
    JNI(CallStaticVoidMethodV, tests, shared, lists[2]);
    for (int i = 0; i < 3; i++) va_end(lists[i]);
}

static void voids(jobject child) {
    jmethodID act = JNI(GetMethodID, tests, "act", "(I)V"), shared = STATIC("actShared", "(I)V");
    jvalue value = {.i = 2};
    JNI(CallVoidMethod, child, act, 1);
    JNI(CallVoidMethodA, child, act, &value);
    JNI(CallNonvirtualVoidMethod, child, tests, act, 3);
    JNI(CallNonvirtualVoidMethodA, child, tests, act, &value);
    JNI(CallStaticVoidMethodA, tests, shared, &value);
    void_lists(child, act, shared, 4);
}

static jobject classes(void) {
    jclass child = JNI(FindClass, "EveryFunction$Child"), greeter = JNI(FindClass, "EveryFunction$Greeter");
    jclass base = JNI(FindClass, "java/lang/Object");
    NUMBER(JNI(GetVersion));
    OBJECT(JNI(FindClass, "EveryFunction$Late"));
    OBJECT(JNI(FindClass, "[[Ljava/lang/String;"));
    THROWS(JNI(FindClass, "no/Such"));
    NUMBER(JNI(DefineClass, "Junk", 0, (const jbyte *) "junk", 4) == 0 && JNI(ExceptionCheck) && (JNI(ExceptionClear), 1));
    OBJECT(JNI(GetSuperclass, child)), OBJECT(JNI(GetSuperclass, greeter)), OBJECT(JNI(GetSuperclass, base));
    NUMBER(JNI(IsAssignableFrom, child, greeter)), NUMBER(JNI(IsAssignableFrom, tests, child));
    OBJECT(JNI(GetModule, base));

    jmethodID make = JNI(GetMethodID, child, "<init>", "(Ljava/lang/String;)V");
    jvalue name = {.l = JNI(NewStringUTF, "Ann")};
    jobject made = JNI(NewObject, child, make, name.l);
    OBJECT(made), OBJECT(by_NewObjectV(0, child, make, name.l)), OBJECT(JNI(NewObjectA, child, make, &name));
    OBJECT(JNI(AllocObject, child));
    THROWS(JNI(AllocObject, greeter));
    NUMBER(JNI(IsInstanceOf, made, greeter)), NUMBER(JNI(IsInstanceOf, name.l, child)), NUMBER(JNI(IsInstanceOf, 0, child));
    OBJECT(JNI(CallObjectMethod, made, JNI(GetMethodID, child, "greet", "()Ljava/lang/String;")));
    OBJECT(JNI(CallObjectMethod, made, JNI(GetMethodID, base, "toString", "()Ljava/lang/String;")));
    THROWS(JNI(GetMethodID, child, "greet", "()V"));
    THROWS(JNI(GetStaticMethodID, tests, "act", "(I)V"));
    THROWS(JNI(GetFieldID, child, "absent", "I"));
    THROWS(JNI(GetStaticFieldID, tests, "intField", "I"));

    jmethodID act = JNI(GetMethodID, tests, "act", "(I)V");
    jfieldID field = JNI(GetFieldID, child, "name", "Ljava/lang/String;");
    jobject method = JNI(ToReflectedMethod, tests, act, JNI_FALSE), reflected = JNI(ToReflectedField, child, field, JNI_FALSE);
    OBJECT(method), OBJECT(reflected), OBJECT(JNI(ToReflectedMethod, child, make, JNI_FALSE));
    NUMBER(JNI(FromReflectedMethod, method) == act), NUMBER(JNI(FromReflectedField, reflected) == field);
    return made;
}

static void exceptions(void) {
    jclass io = JNI(FindClass, "java/io/IOException");
    NUMBER(JNI(ExceptionCheck));
    THROWS(JNI(CallStaticVoidMethod, tests, STATIC("fail", "()V")));
    THROWS(JNI(ThrowNew, io, "from C"));
    THROWS(JNI(ThrowNew, io, 0));
    THROWS((JNI(ThrowNew, io, "described"), JNI(ExceptionDescribe)));
}

static void references(jobject child) {
    jstring kept = JNI(NewStringUTF, "kept"), dropped = JNI(NewStringUTF, "dropped");
    jobject global = JNI(NewGlobalRef, kept), strong = JNI(NewWeakGlobalRef, kept), weak = JNI(NewWeakGlobalRef, dropped);
    NUMBER(JNI(GetObjectRefType, kept)), NUMBER(JNI(GetObjectRefType, global)), NUMBER(JNI(GetObjectRefType, weak));
    NUMBER(JNI(GetObjectRefType, 0)), NUMBER(JNI(GetObjectRefType, tests));
    NUMBER(JNI(IsSameObject, kept, global)), NUMBER(JNI(IsSameObject, kept, weak));
    JNI(DeleteLocalRef, kept), JNI(DeleteLocalRef, dropped);
    collect();
    OBJECT(JNI(NewLocalRef, strong)), OBJECT(JNI(NewLocalRef, weak)), NUMBER(JNI(IsSameObject, weak, 0));
    JNI(DeleteGlobalRef, global), JNI(DeleteWeakGlobalRef, strong), JNI(DeleteWeakGlobalRef, weak);

    NUMBER(JNI(EnsureLocalCapacity, 100)), NUMBER(JNI(EnsureLocalCapacity, -1) < 0);
    NUMBER(JNI(PushLocalFrame, 4));
    jstring first = JNI(NewStringUTF, "first");
    weak = JNI(NewWeakGlobalRef, JNI(NewStringUTF, "inside"));
    for (int i = 0; i < 300; i++) JNI(NewLocalRef, child);
    first = JNI(PopLocalFrame, first);
    collect();
    OBJECT(first), OBJECT(weak);

    jmethodID holds = STATIC("holds", "(Ljava/lang/Object;)Z");
    NUMBER(JNI(MonitorEnter, child)), NUMBER(JNI(CallStaticBooleanMethod, tests, holds, child));
    NUMBER(JNI(MonitorExit, child)), NUMBER(JNI(CallStaticBooleanMethod, tests, holds, child));
    THROWS(JNI(MonitorExit, child));
}

static void strings(void) {
    static const jchar units[] = {'a', 0, 0xe9, 0x20ac, 0xd83d, 0xde00, 0xdc00};
    jstring text = JNI(NewString, units, 7);
    OBJECT(text), NUMBER(JNI(GetStringLength, text)), NUMBER(JNI(GetStringUTFLength, text));
    const char *bytes = JNI(GetStringUTFChars, text, 0);
    for (const char *byte = bytes; *byte; byte++) NUMBER((unsigned char) *byte);
    OBJECT(JNI(NewStringUTF, bytes));
    JNI(ReleaseStringUTFChars, text, bytes);
    const jchar *chars = JNI(GetStringChars, text, 0);
    NUMBER(chars[3]);
    JNI(ReleaseStringChars, text, chars);
    chars = JNI(GetStringCritical, text, 0);
    jchar last = chars[6];
    JNI(ReleaseStringCritical, text, chars);
    NUMBER(last);
    jchar some[2];
    char encoded[8];
    JNI(GetStringRegion, text, 2, 2, some), OBJECT(JNI(NewString, some, 2));
    JNI(GetStringUTFRegion, text, 1, 3, encoded), OBJECT(JNI(NewStringUTF, encoded));
    THROWS(JNI(GetStringRegion, text, 6, 2, some));
    THROWS(JNI(GetStringUTFRegion, text, -1, 2, encoded));
#ifdef JNI_VERSION_21
    NUMBER(JNI(IsVirtualThread, text));
#endif
#ifdef JNI_VERSION_24
    NUMBER(JNI(GetStringUTFLengthAsLong, text));
#endif
}

static void arrays(jobject child, jobject direct, jobject on_heap) {
    jobjectArray children = JNI(NewObjectArray, 3, JNI(GetObjectClass, child), child);
    JNI(SetObjectArrayElement, children, 1, 0);
    NUMBER(JNI(GetArrayLength, children)), OBJECT(JNI(GetObjectClass, children));
    OBJECT(JNI(GetObjectArrayElement, children, 1)), OBJECT(JNI(GetObjectArrayElement, children, 2));
    THROWS(JNI(GetObjectArrayElement, children, 3));
    THROWS(JNI(SetObjectArrayElement, children, 0, direct));
    THROWS(JNI(NewIntArray, -1));

    jintArray numbers = JNI(NewIntArray, 2);
    jboolean is_copy = JNI_TRUE;
    jint second, *elements = JNI(GetPrimitiveArrayCritical, numbers, &is_copy);
    elements[1] = 77;
    JNI(ReleasePrimitiveArrayCritical, numbers, elements, 0);
    JNI(GetIntArrayRegion, numbers, 1, 1, &second);
    NUMBER(is_copy), NUMBER(second);

    static jbyte memory[16];
    jbyte *bytes = JNI(GetDirectBufferAddress, direct);
    bytes[4] = bytes[3] + 1;
    jobject wrapped = JNI(NewDirectByteBuffer, memory, sizeof memory);
    OBJECT(wrapped), NUMBER(JNI(GetDirectBufferAddress, wrapped) == memory), NUMBER(JNI(GetDirectBufferCapacity, direct));
    NUMBER(JNI(GetDirectBufferAddress, on_heap) == 0), NUMBER(JNI(GetDirectBufferCapacity, on_heap));
}

JNIEXPORT void JNICALL Java_EveryFunction_all(JNIEnv *given, jclass type, jobject direct, jobject on_heap) {
    JavaVM *vm;
    void *found;
    NUMBER(given == env), NUMBER(JNI(GetJavaVM, &vm)), NUMBER(vm == loaded_by), NUMBER((*vm)->GetEnv(vm, &found, 77));
    NUMBER((*vm)->AttachCurrentThread(vm, &found, 0)), NUMBER(found == env), NUMBER((*vm)->DetachCurrentThread(vm));
    jobject child = classes();
#define BOTH(name) members_##name(child), arrays_##name()
    BOTH(boolean), BOTH(byte), BOTH(char), BOTH(short), BOTH(int), BOTH(long), BOTH(float), BOTH(double);
    members_object(child), voids(child), exceptions(), references(child), strings(), arrays(child, direct, on_heap);
}

static jint doubled(JNIEnv *env, jclass type, jint x) { return 2 * x; }

static jint tripled(JNIEnv *env, jclass type, jint x) { return 3 * x; }

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    (*vm)->GetEnv(loaded_by = vm, (void **) &env, JNI_VERSION_1_8);
    tests = JNI(NewGlobalRef, JNI(FindClass, "EveryFunction"));
    JNINativeMethod method = {"registered", "(I)I", doubled}, plain = {"again", "(I)I", doubled};
    NUMBER(JNI(RegisterNatives, tests, &method, 1));
    THROWS(JNI(RegisterNatives, tests, &plain, 1));
    return JNI_VERSION_1_8;
}

JNIEXPORT void JNICALL Java_EveryFunction_rebind(JNIEnv *env, jclass type, jboolean is_bound) {
    JNINativeMethod method = {"registered", "(I)I", tripled};
    NUMBER(is_bound ? JNI(RegisterNatives, type, &method, 1) : JNI(UnregisterNatives, type));
}

JNIEXPORT void JNICALL Java_EveryFunction_fatal(JNIEnv *env, jclass type) { JNI(FatalError, "the end"); }

JNIEXPORT jboolean JNICALL Java_EveryFunction_locked(JNIEnv *env, jclass type) {
    return JNI(CallStaticBooleanMethod, type, STATIC("holds", "(Ljava/lang/Object;)Z"), type);
}

JNIEXPORT jint JNICALL Java_EveryFunction_over_1loaded__I(JNIEnv *env, jclass type, jint x) { return -x; }

JNIEXPORT jint JNICALL Java_EveryFunction_over_1loaded___3Ljava_lang_String_2J(JNIEnv *env, jclass type, jarray x, jlong y) {
    return JNI(GetArrayLength, x) * (jint) y;
}

JNIEXPORT void JNICALL Java_EveryFunction_throwing(JNIEnv *env, jclass type, jthrowable exception) { JNI(Throw, exception); }

JNIEXPORT jint JNICALL Java_EveryFunction_endless(JNIEnv *env, jclass type, jint depth) {
    static jmethodID again;
    again = again ? again : STATIC("again", "(I)I");
    return JNI(CallStaticIntMethod, type, again, depth);
}
