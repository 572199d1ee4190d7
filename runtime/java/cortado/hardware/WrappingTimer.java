package cortado.hardware;

/** A timer with a counter that runs freely and wraps, and an alarm that does not disturb it. */
public abstract class WrappingTimer implements Timer {
    private final int frequency;
    private final int mask;
    private int last;

    /** @param bits the counter's width, at most 32 */
    protected WrappingTimer(int frequency, int bits) {
        this.frequency = frequency;
        mask = -1 >>> -bits;
    }

    /** A number that rises by one at each tick. */
    protected abstract int count();

    /** As {@link #setAlarm}, for less than half of a wrap. */
    protected abstract void startAlarm(int ticks);

    /** A subclass calls this once the counter runs. */
    @Override
    public void start() {
        last = count();
    }

    @Override
    public final int frequency() {
        return frequency;
    }

    @Override
    public final int elapsed() {
        int before = last;
        last = count();
        return last - before & mask;
    }

    @Override
    public final void setAlarm(int ticks) {
        startAlarm(ticks < mask >>> 1 ? ticks : mask >>> 1);
    }
}
