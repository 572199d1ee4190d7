package cortado.runtime.jni;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.CodeOf;
import cortado.annotation.EntryOf;
import cortado.annotation.Export;
import cortado.annotation.Needs;
import cortado.annotation.Uninterruptible;
import cortado.runtime.Address;
import cortado.runtime.Attachments;
import cortado.runtime.Build;
import cortado.runtime.Crossings;
import cortado.runtime.Exports;
import cortado.runtime.ObjectHeader;
import cortado.runtime.Platform;

/** The invocation API. C calls the uninterruptible methods here, from any thread. */
final class Invocation {
    // The places in the table of a JavaVM, after three reserved ones.
    private static final int DESTROY = 3 * WORD_BYTES;
    private static final int ATTACH = 4 * WORD_BYTES;
    private static final int DETACH = 5 * WORD_BYTES;
    private static final int GET_ENVIRONMENT = 6 * WORD_BYTES;
    private static final int ATTACH_AS_DAEMON = 7 * WORD_BYTES;

    /** The JavaVM itself is the word after its table, and holds the table's address. */
    private static final int MACHINE = 8 * WORD_BYTES;

    // A JavaVMInitArgs, after its version. Each option is a string and one more word.
    private static final int OPTION_COUNT = 4;
    private static final int OPTIONS = 8;
    private static final int IGNORES_UNKNOWN = OPTIONS + WORD_BYTES;

    // A JavaVMAttachArgs, after its version.
    private static final int NAME = WORD_BYTES;
    private static final int GROUP = 2 * WORD_BYTES;

    /** These options are for a JVM, and what they would choose was settled by the build. */
    private static final String[] IGNORED = {"-X", "-verbose", "-ea", "-da", "-enable", "-disable", "--", "vfprintf", "exit", "abort"};

    /** An array of the image never moves. */
    private static final long[] TABLE = new long[MACHINE / WORD_BYTES + 1];

    private static boolean isCreated = !Build.IS_LIBRARY;
    private static boolean isDestroyed;

    private Invocation() {}

    @Uninterruptible
    static Address machine() {
        Address table = ObjectHeader.element(TABLE, 0);
        table.storeWord(DESTROY, destroyer());
        table.storeWord(ATTACH, attacher());
        table.storeWord(DETACH, detacher());
        table.storeWord(GET_ENVIRONMENT, environmentGetter());
        table.storeWord(ATTACH_AS_DAEMON, daemonAttacher());
        table.storeWord(MACHINE, table);
        return table.plus(MACHINE);
    }

    @Export("JNI_GetDefaultJavaVMInitArgs")
    @Uninterruptible
    private static int getDefaultArguments(Address arguments) {
        return Jni.supports(arguments.loadInt(0)) ? Jni.OK : Jni.BAD_VERSION;
    }

    @Export("JNI_CreateJavaVM")
    @Uninterruptible
    private static int create(Address machine, Address environment, Address arguments) {
        if (isCreated) {
            return Jni.EXISTS;
        }
        if (!Jni.supports(arguments.loadInt(0))) {
            return Jni.BAD_VERSION;
        }
        if (!Build.IS_LIBRARY || !enterToConfigure(arguments)) {
            return Jni.ERROR;
        }
        isCreated = true;
        machine.storeWord(0, machine());
        return getEnvironment(machine, environment, Jni.VERSION);
    }

    @Export("JNI_GetCreatedJavaVMs")
    @Uninterruptible
    private static int getCreated(Address machines, int room, Address count) {
        boolean exists = isCreated && !isDestroyed;
        if (exists && room > 0) {
            machines.storeWord(0, machine());
        }
        if (!count.isZero()) {
            count.storeInt(0, exists ? 1 : 0);
        }
        return Jni.OK;
    }

    @CodeOf("destroy")
    private static native Address destroyer();

    @Uninterruptible
    private static int destroy(Address machine) {
        if (isDestroyed) {
            return Jni.ERROR;
        }
        enterToStop();
        isDestroyed = true;
        return detach(machine);
    }

    @CodeOf("attach")
    private static native Address attacher();

    @Uninterruptible
    private static int attach(Address machine, Address environment, Address arguments) {
        return enterToIntroduce(arguments, false) ? getEnvironment(machine, environment, Jni.VERSION) : Jni.ERROR;
    }

    @CodeOf("attachAsDaemon")
    private static native Address daemonAttacher();

    @Uninterruptible
    private static int attachAsDaemon(Address machine, Address environment, Address arguments) {
        return enterToIntroduce(arguments, true) ? getEnvironment(machine, environment, Jni.VERSION) : Jni.ERROR;
    }

    @CodeOf("detach")
    private static native Address detacher();

    @Uninterruptible
    private static int detach(Address machine) {
        return Attachments.detach() ? Jni.OK : Jni.ERROR;
    }

    @CodeOf("getEnvironment")
    private static native Address environmentGetter();

    @Uninterruptible
    private static int getEnvironment(Address machine, Address environment, int version) {
        Address context = Attachments.find();
        int status = context.isZero() ? Jni.DETACHED : Jni.supports(version) ? Jni.OK : Jni.BAD_VERSION;
        environment.storeWord(0, status == Jni.OK ? Crossings.environmentOf(context, Jni.functions()) : Address.zero());
        return status;
    }

    @EntryOf("configure")
    @Uninterruptible
    private static native boolean enterToConfigure(Address arguments);

    /** Tells whether the options are acceptable. */
    @Needs("computed-settings")
    private static boolean configure(Address arguments) {
        Exports.start();
        for (int i = 0; i < arguments.loadInt(OPTION_COUNT); i++) {
            String option = Platform.text(arguments.loadWord(OPTIONS).loadWord(2 * i * WORD_BYTES));
            if (option.startsWith("-D")) {
                int end = (option + '=').indexOf('=');
                System.setProperty(option.substring(2, end), option.substring(Math.min(end + 1, option.length())));
            } else if (!isIgnored(option) && arguments.loadByte(IGNORES_UNKNOWN) == 0) {
                System.err.println("Unrecognized option: " + option);
                return false;
            }
        }
        return true;
    }

    private static boolean isIgnored(String option) {
        for (String start : IGNORED) {
            if (option.startsWith(start)) {
                return true;
            }
        }
        return false;
    }

    @EntryOf("stop")
    @Uninterruptible
    private static native void enterToStop();

    private static void stop() {
        Exports.stop();
    }

    @EntryOf("introduce")
    @Uninterruptible
    private static native boolean enterToIntroduce(Address arguments, boolean isDaemon);

    /** The group can only be a global reference. */
    private static boolean introduce(Address arguments, boolean isDaemon) {
        boolean isGiven = !arguments.isZero() && Jni.supports(arguments.loadInt(0));
        String name = isGiven ? ModifiedUtf8.decode(arguments.loadWord(NAME)) : null;
        Attachments.introduce(name, isGiven ? (ThreadGroup) Handles.resolve(arguments.loadWord(GROUP)) : null, isDaemon);
        return true;
    }
}
