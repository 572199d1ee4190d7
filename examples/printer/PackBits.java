/** Compresses runs of equal bytes, each to a count and the byte. */
public class PackBits implements Feature {
    private static final int LONGEST_RUN = 128;
    private static final byte[] PACKED = new byte[2048];

    @Override
    public String process(byte[] job) {
        int end = 0;
        for (int start = 0, run; start < job.length && end < PACKED.length; start += run) {
            run = 1;
            while (run < LONGEST_RUN && start + run < job.length && job[start + run] == job[start]) {
                run++;
            }
            PACKED[end++] = (byte) (1 - run);
            PACKED[end++] = job[start];
        }
        return job.length + " bytes packed into " + end;
    }
}
