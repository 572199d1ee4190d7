package cortado.runtime;

import cortado.annotation.CodeOf;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.annotation.Uninterruptible;

/** An RTOS as the host. */
@Patch
@Uninterruptible
final class HostOnRtosPatch {
    private static final int NAME_BYTES = 16;

    private HostOnRtosPatch() {}

    @Replace
    static void initialize() {}

    @Replace
    static boolean spawn(Address context, Address stackBytes) {
        Address name = Address.onStack(NAME_BYTES);
        copyName(((ThreadPatch) ThreadContext.get(context, ThreadContext.THREAD).toObject()).nameUnits(), name);
        RtosTasks.setRun(RtosTasks.of(context), start());
        return CValues.toBoolean(RtosPort.spawn(RtosTasks.of(context), name, stackBytes.plus(Firmware.stackReserve())));
    }

    @Replace
    static Address context() {
        Address task = RtosPort.self();
        return task.isZero() ? task : RtosTasks.contextOf(task);
    }

    @Replace
    static void setContext(Address context) {
        RtosPort.attach(context.isZero() ? context : RtosTasks.of(context));
    }

    @Replace
    static void describeStack(Address context) {
        Address task = RtosTasks.of(context);
        Address limit = RtosTasks.stackStart(task).plus(Firmware.stackReserve());
        if (Address.onStack(8).isBelow(limit)) {
            Platform.complain("a task that calls Java needs more than ");
            complainOf(Firmware.stackReserve().toInt());
            Platform.fatal(" bytes of free stack\n");
        }
        Stacks.borrow(context, limit, RtosTasks.stackEnd(task));
    }

    /** Any number will do to say that the task has the context. */
    @Replace
    static int threadNumber() {
        return 1;
    }

    @Replace
    static void exit(int status) {
        Platform.exit(status);
    }

    @CodeOf("begin")
    private static native Address start();

    private static void begin(Address task) {
        // The starter holds the token until this task is listed, and has its priority.
        Safepoints.takeTokenFromOutside();
        Safepoints.releaseToken();
        Attachments.run(RtosTasks.contextOf(task));
    }

    /** Keeps the first few characters, as a C string in ASCII. */
    private static void copyName(StringPatch name, Address text) {
        int shift = name.isCompact() ? 0 : 1;
        Address units = ObjectHeader.element(name.value, 0);
        for (int i = 0; i < NAME_BYTES; i++) {
            boolean isInside = i < name.value.length >> shift && i < NAME_BYTES - 1;
            int unit = !isInside ? 0 : shift == 0 ? units.loadByte(i) & 0xff : units.loadChar(2 * i);
            text.storeByte(i, (byte) (unit < 0x80 ? unit : '?'));
        }
    }

    private static void complainOf(int number) {
        Address end = Address.onStack(16).plus(16);
        Address digits = end;
        for (; number > 0; number /= 10) {
            (digits = digits.minus(1)).storeByte(0, (byte) ('0' + number % 10));
        }
        RtosPort.write(RtosPort.ERROR, digits, end.minus(digits).toInt());
    }
}
