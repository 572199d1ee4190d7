package cortado.runtime.jni;

import cortado.annotation.Export;
import cortado.annotation.Extern;
import cortado.annotation.JniFunction;
import cortado.annotation.Uninterruptible;
import cortado.c.CExport;
import cortado.runtime.Address;
import cortado.runtime.Platform;

/**
 * What the JDK's own shared libraries import from {@code libjvm.so}. Most of the others only implement native methods of
 * {@code java.lang} that the runtime has replaced, and the compiler gives each a function that calls {@link #refuse}.
 */
final class JvmFunctions {
    /** More than a {@code pthread_mutex_t} or its attributes take on any of our CPUs. */
    private static final int MUTEX_BYTES = 64;

    private static final int PTHREAD_MUTEX_RECURSIVE = 1;
    private static final int RTLD_LAZY = 1;

    private JvmFunctions() {}

    @Uninterruptible
    static void refuse(String message) {
        Platform.fatal(message);
    }

    /** Linux's paths need no change. */
    @Export("JVM_NativePath")
    @Uninterruptible
    private static Address nativePath(Address path) {
        return path;
    }

    @Export("JVM_RawMonitorCreate")
    @Uninterruptible
    private static Address createRawMonitor() {
        Address mutex = allocate(Address.of(MUTEX_BYTES));
        if (!mutex.isZero()) {
            Address attributes = Address.onStack(MUTEX_BYTES);
            initializeAttributes(attributes);
            setType(attributes, PTHREAD_MUTEX_RECURSIVE);
            initializeMutex(mutex, attributes);
        }
        return mutex;
    }

    @Export("JVM_RawMonitorDestroy")
    @Uninterruptible
    private static void destroyRawMonitor(Address mutex) {
        free(mutex);
    }

    @Export("JVM_RawMonitorEnter")
    @Uninterruptible
    private static int enterRawMonitor(Address mutex) {
        return lock(mutex);
    }

    @Export("JVM_RawMonitorExit")
    @Uninterruptible
    private static void exitRawMonitor(Address mutex) {
        unlock(mutex);
    }

    @Export("JVM_LoadLibrary")
    @Uninterruptible
    private static Address loadLibrary(Address path) {
        return open(path, RTLD_LAZY);
    }

    @Export("JVM_FindLibraryEntry")
    @Uninterruptible
    private static Address findLibraryEntry(Address library, Address symbol) {
        return lookUp(library, symbol);
    }

    @Export("JVM_UnloadLibrary")
    @Uninterruptible
    private static void unloadLibrary(Address library) {
        close(library);
    }

    @Export("JVM_IsSupportedJNIVersion")
    @Uninterruptible
    private static boolean isSupportedJniVersion(int version) {
        return Jni.supports(version);
    }

    @Export("jio_vfprintf")
    @Uninterruptible
    private static int print(Address stream, Address format, Address arguments) {
        return printList(stream, format, arguments);
    }

    /** Gives -1 if the text is cut short. */
    @Export("jio_vsnprintf")
    @Uninterruptible
    private static int format(Address text, Address room, Address format, Address arguments) {
        int length = formatList(text, room, format, arguments);
        return Address.of(length).isBelow(room) ? length : -1;
    }

    @CExport("JVM_ActiveProcessorCount")
    private static int activeProcessorCount() {
        return Platform.processorCount();
    }

    @CExport("JVM_GC")
    private static void collect() {
        System.gc();
    }

    @CExport("JVM_FreeMemory")
    private static long freeMemory() {
        return Runtime.getRuntime().freeMemory();
    }

    @CExport("JVM_TotalMemory")
    private static long totalMemory() {
        return Runtime.getRuntime().totalMemory();
    }

    @CExport("JVM_MaxMemory")
    private static long maxMemory() {
        return Runtime.getRuntime().maxMemory();
    }

    @CExport("JVM_Halt")
    private static void halt(int status) {
        Shutdown.halt(status);
    }

    @JniFunction(symbol = "JVM_CurrentTimeMillis")
    private static long currentTimeMillis() {
        return System.currentTimeMillis();
    }

    @JniFunction(symbol = "JVM_NanoTime")
    private static long nanoTime() {
        return System.nanoTime();
    }

    @JniFunction(symbol = "JVM_CurrentThread")
    private static Thread currentThread() {
        return Thread.currentThread();
    }

    @JniFunction(symbol = "JVM_Yield")
    private static void yieldProcessor() {
        Thread.yield();
    }

    @JniFunction(symbol = "JVM_HoldsLock")
    private static boolean holdsLock(Class<?> caller, Object object) {
        return Thread.holdsLock(object);
    }

    @JniFunction(symbol = "JVM_IHashCode")
    private static int identityHashCode(Object object) {
        return System.identityHashCode(object);
    }

    @JniFunction(symbol = "JVM_InternString")
    private static String intern(String text) {
        return text == null ? null : text.intern();
    }

    @JniFunction(symbol = "JVM_ArrayCopy")
    private static void copyArray(Class<?> caller, Object source, int from, Object target, int to, int count) {
        System.arraycopy(source, from, target, to, count);
    }

    @JniFunction(symbol = "JVM_GetArrayLength")
    private static int arrayLength(Object array) {
        return ArrayFunctions.getArrayLength(array);
    }

    @Extern(value = "malloc", leaf = true)
    private static native Address allocate(Address bytes);

    @Extern(value = "free", leaf = true)
    private static native void free(Address memory);

    @Extern(value = "pthread_mutexattr_init", leaf = true)
    private static native int initializeAttributes(Address attributes);

    @Extern(value = "pthread_mutexattr_settype", leaf = true)
    private static native int setType(Address attributes, int type);

    @Extern(value = "pthread_mutex_init", leaf = true)
    private static native int initializeMutex(Address mutex, Address attributes);

    @Extern(value = "pthread_mutex_lock", leaf = true)
    private static native int lock(Address mutex);

    @Extern(value = "pthread_mutex_unlock", leaf = true)
    private static native int unlock(Address mutex);

    @Extern(value = "dlopen", leaf = true)
    private static native Address open(Address path, int flags);

    @Extern(value = "dlsym", leaf = true)
    private static native Address lookUp(Address library, Address symbol);

    @Extern(value = "dlclose", leaf = true)
    private static native int close(Address library);

    @Extern(value = "vfprintf", leaf = true)
    private static native int printList(Address stream, Address format, Address arguments);

    @Extern(value = "vsnprintf", leaf = true)
    private static native int formatList(Address text, Address room, Address format, Address arguments);
}
