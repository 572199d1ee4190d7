package cortado.runtime;

import cortado.hardware.Console;
import cortado.hardware.InterruptController;
import cortado.hardware.Power;
import cortado.hardware.Timer;

/** The devices of the board, each made at build time by the driver that its file names. */
final class Board {
    static final Console CONSOLE = (Console) BoardFile.driver("console");
    static final Timer TIMER = (Timer) BoardFile.driver("timer");

    /** Either of these may be null. */
    static final InterruptController CONTROLLER = (InterruptController) BoardFile.driver("interrupts");

    static final Power POWER = (Power) BoardFile.driver("power");

    static final String NAME = BoardFile.name();
    static final int INTERRUPT_LINES = (int) BoardFile.number("interrupt-lines");

    private Board() {}
}
