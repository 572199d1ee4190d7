package cortado.runtime;

import cortado.annotation.Extern;
import cortado.annotation.Uninterruptible;

/** The functions of {@code cortado_port.h}, which says what each must do. */
@Uninterruptible
final class RtosPort {
    /** The lock that stands for every {@link SpinLock}. */
    static final int BRIEF_LOCK = 0;

    /** The lock that is the token of {@link Safepoints}. */
    static final int WORLD_LOCK = 1;

    static final int STEADY_CLOCK = 0;
    static final int CALENDAR_CLOCK = 1;

    static final int INPUT = 0;
    static final int OUTPUT = 1;
    static final int ERROR = 2;

    private RtosPort() {}

    @Extern(value = "cortado_port_spawn", leaf = true)
    static native int spawn(Address task, Address name, Address stackBytes);

    @Extern(value = "cortado_port_attach", leaf = true)
    static native void attach(Address task);

    @Extern(value = "cortado_port_self", leaf = true)
    static native Address self();

    @Extern(value = "cortado_port_set_priority", leaf = true)
    static native int setPriority(Address task, int level);

    @Extern(value = "cortado_port_lend_priority", leaf = true)
    static native int lendPriority(Address task);

    @Extern(value = "cortado_port_restore_priority", leaf = true)
    static native void restorePriority(Address task);

    @Extern(value = "cortado_port_lock", leaf = true)
    static native void lock(int lock);

    @Extern(value = "cortado_port_unlock", leaf = true)
    static native void unlock(int lock);

    @Extern(value = "cortado_port_wait", leaf = true)
    static native void await(int micros);

    @Extern(value = "cortado_port_signal", leaf = true)
    static native void signal(Address task);

    @Extern(value = "cortado_port_time", leaf = true)
    static native long time(int clock);

    @Extern(value = "cortado_port_allocate", leaf = true)
    static native Address allocate(Address bytes);

    @Extern(value = "cortado_port_free", leaf = true)
    static native void free(Address memory);

    @Extern(value = "cortado_port_read", leaf = true)
    static native int read(Address bytes, int count);

    @Extern(value = "cortado_port_write", leaf = true)
    static native void write(int stream, Address bytes, int count);

    @Extern(value = "cortado_port_exit", leaf = true)
    static native void exit(int status);
}
