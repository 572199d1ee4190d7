/** Written after the firmware has shipped: it drops spikes, by taking the median of the last three readings. */
public class Median extends Device.Filter {
    static {
        current = new Median();
    }

    private int older;
    private int old;

    @Override
    public int apply(int reading) {
        int low = older < old ? older : old;
        int high = older + old - low;
        older = old;
        old = reading;
        return reading < low ? low : reading > high ? high : reading;
    }
}
