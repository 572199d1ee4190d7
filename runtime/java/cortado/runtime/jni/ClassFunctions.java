package cortado.runtime.jni;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.JniFunction;
import cortado.runtime.Address;
import cortado.runtime.Classes;
import cortado.runtime.Metadata;
import java.lang.reflect.Members;
import java.lang.reflect.Modifier;

/** JNI's functions for classes and their members. */
final class ClassFunctions {
    /** A {@code JNINativeMethod} is a name, a descriptor and a function. */
    private static final int REGISTRATION_BYTES = 3 * WORD_BYTES;

    private ClassFunctions() {}

    @JniFunction(5)
    static Class<?> defineClass(Address name, ClassLoader loader, Address bytes, int length) {
        throw new UnsupportedOperationException("defining a class at run time is not supported");
    }

    @JniFunction(6)
    static Class<?> findClass(Address text) {
        String name = ModifiedUtf8.decode(text);
        Class<?> type = name == null || name.indexOf('.') >= 0 ? null : Classes.find(name.replace('/', '.'));
        if (type == null) {
            String dotted = String.valueOf(name).replace('/', '.');
            Error error = new NoClassDefFoundError(name);
            error.initCause(new ClassNotFoundException(dotted + Classes.advice(dotted)));
            throw error;
        }
        Classes.initialize(type);
        return type;
    }

    @JniFunction(10)
    static Class<?> getSuperclass(Class<?> type) {
        return type.getSuperclass();
    }

    @JniFunction(11)
    static boolean isAssignableFrom(Class<?> type, Class<?> wanted) {
        return wanted.isAssignableFrom(type);
    }

    @JniFunction(233)
    static Object getModule(Class<?> type) {
        return type.getModule();
    }

    /** For methods and fields alike. */
    @JniFunction({33, 94})
    static Address getMemberId(Class<?> type, Address name, Address descriptor) {
        return Member.find(type, ModifiedUtf8.decode(name), ModifiedUtf8.decode(descriptor), false).id;
    }

    @JniFunction({113, 144})
    static Address getStaticMemberId(Class<?> type, Address name, Address descriptor) {
        return Member.find(type, ModifiedUtf8.decode(name), ModifiedUtf8.decode(descriptor), true).id;
    }

    @JniFunction({7, 8})
    static Address fromReflectedMember(java.lang.reflect.Member member) {
        return Member.of(member).id;
    }

    @JniFunction(9)
    static Object toReflectedMethod(Class<?> type, Member method, boolean isStatic) {
        boolean constructs = Metadata.text(method.record, Metadata.NAME).equals(Member.CONSTRUCTOR);
        return constructs ? Members.constructor(method.holder, method.record) : Members.method(method.holder, method.record);
    }

    @JniFunction(12)
    static Object toReflectedField(Class<?> type, Member field, boolean isStatic) {
        return Members.field(field.holder, field.record);
    }

    @JniFunction(value = 215, failure = Jni.ERROR)
    static int registerNatives(Class<?> type, Address registration, int count) {
        for (; count > 0; count--, registration = registration.plus(REGISTRATION_BYTES)) {
            String name = ModifiedUtf8.decode(registration.loadWord(0));
            String descriptor = ModifiedUtf8.decode(registration.loadWord(WORD_BYTES));
            NativeMethod.register(holderOfNative(type, name, descriptor), name + descriptor, registration.loadWord(2 * WORD_BYTES));
        }
        return Jni.OK;
    }

    @JniFunction(value = 216, failure = Jni.ERROR)
    static int unregisterNatives(Class<?> type) {
        NativeMethod.unregister(type);
        return Jni.OK;
    }

    private static Class<?> holderOfNative(Class<?> type, String name, String descriptor) {
        for (Class<?> holder = type; holder != null; holder = holder.getSuperclass()) {
            int record = Members.find(holder, Metadata.METHODS, name, descriptor);
            if (record != 0 && Modifier.isNative(Metadata.item(record, Metadata.MODIFIERS))) {
                return holder;
            }
        }
        throw new NoSuchMethodError(type.getName() + '.' + name + descriptor + " is not a native method");
    }
}
