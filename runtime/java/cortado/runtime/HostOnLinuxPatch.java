package cortado.runtime;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.AddressOf;
import cortado.annotation.CodeOf;
import cortado.annotation.Extern;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** The C library as the host. It must make every thread, since C code needs its thread-local storage. */
@Patch
@Uninterruptible
final class HostOnLinuxPatch {
    /** More than a {@code pthread_attr_t} takes on any of our CPUs. */
    private static final int ATTRIBUTES_BYTES = 64;

    private static final int PTHREAD_CREATE_DETACHED = 1;

    /** What the library takes from the top of a stack, for thread-local storage. */
    private static final int LIBRARYS_SHARE = 64 << 10;

    /** Taken to be free, in a thread whose stack the library cannot describe. */
    private static final int GUESSED_STACK = 512 << 10;

    /** The key of each thread's context, plus 1. */
    private static final Futex KEY = new Futex();

    private HostOnLinuxPatch() {}

    @Replace
    static void initialize() {
        Address key = Address.onStack(8);
        if (createKey(key, destructor()) != 0) {
            Platform.fatal("the C library has no key left for thread-specific data\n");
        }
        Fences.release();
        KEY.set(key.loadInt(0) + 1);
    }

    @Replace
    static boolean spawn(Address context, Address stackBytes) {
        Address attributes = Address.onStack(ATTRIBUTES_BYTES);
        initializeAttributes(attributes);
        setDetachState(attributes, PTHREAD_CREATE_DETACHED);
        setStackSize(attributes, PlatformOnLinuxPatch.wholePages(stackBytes).plus(Stacks.RESERVE + LIBRARYS_SHARE));
        int error = createThread(Address.onStack(8), attributes, start(), context);
        destroyAttributes(attributes);
        return error == 0;
    }

    @Replace
    static Address context() {
        int key = KEY.get();
        return key == 0 ? Address.zero() : getSpecific(key - 1);
    }

    @Replace
    static void setContext(Address context) {
        if (setSpecific(KEY.get() - 1, context) != 0) {
            Platform.fatal("no memory for thread-specific data\n");
        }
    }

    @Replace
    static void describeStack(Address context) {
        Address attributes = Address.onStack(ATTRIBUTES_BYTES);
        Address bounds = Address.onStack(16);
        bounds.storeWord(0, bounds.minus(GUESSED_STACK));
        bounds.storeWord(WORD_BYTES, Address.of(GUESSED_STACK));
        if (getAttributes(self(), attributes) == 0) {
            getStack(attributes, bounds, bounds.plus(WORD_BYTES));
            destroyAttributes(attributes);
        }
        Address start = bounds.loadWord(0);
        Address bytes = bounds.loadWord(WORD_BYTES);
        Address reserve = Memory.least(Address.of(Stacks.RESERVE), bytes.shiftRight(1));
        Stacks.borrow(context, start.plus(reserve), start.plus(bytes));
    }

    @Replace
    static int threadNumber() {
        return Linux.call(Linux.GETTID, Address.zero(), Address.zero(), Address.zero()).toInt();
    }

    @Replace
    static void exit(int status) {
        exitProcess(status);
    }

    /** The variable that holds the environment. */
    @AddressOf("environ")
    static native Address environment();

    @Extern(value = "getpagesize", leaf = true)
    static native int pageBytes();

    @CodeOf("begin")
    private static native Address start();

    private static Address begin(Address context) {
        Attachments.run(context);
        return Address.zero();
    }

    @CodeOf("end")
    private static native Address destructor();

    /** The library has cleared the key by now. */
    private static void end(Address context) {
        setContext(context);
        if (!Attachments.detach()) {
            Platform.fatal("a thread has ended in the middle of a Java method\n");
        }
    }

    @Extern(value = "pthread_key_create", leaf = true)
    private static native int createKey(Address key, Address destructor);

    @Extern(value = "pthread_getspecific", leaf = true)
    private static native Address getSpecific(int key);

    @Extern(value = "pthread_setspecific", leaf = true)
    private static native int setSpecific(int key, Address value);

    @Extern(value = "pthread_attr_init", leaf = true)
    private static native int initializeAttributes(Address attributes);

    @Extern(value = "pthread_attr_destroy", leaf = true)
    private static native int destroyAttributes(Address attributes);

    @Extern(value = "pthread_attr_setdetachstate", leaf = true)
    private static native int setDetachState(Address attributes, int state);

    @Extern(value = "pthread_attr_setstacksize", leaf = true)
    private static native int setStackSize(Address attributes, Address bytes);

    @Extern(value = "pthread_attr_getstack", leaf = true)
    private static native int getStack(Address attributes, Address start, Address bytes);

    @Extern(value = "pthread_getattr_np", leaf = true)
    private static native int getAttributes(Address thread, Address attributes);

    @Extern(value = "pthread_self", leaf = true)
    private static native Address self();

    @Extern(value = "pthread_create", leaf = true)
    private static native int createThread(Address thread, Address attributes, Address function, Address argument);

    @Extern(value = "exit", leaf = true)
    private static native void exitProcess(int status);
}
