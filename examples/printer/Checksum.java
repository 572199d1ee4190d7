/** The CRC-32 of a job. The table is made when the module is built. */
public class Checksum implements Feature {
    private static final int[] TABLE = new int[256];

    static {
        for (int i = 0; i < TABLE.length; i++) {
            TABLE[i] = i;
            for (int bit = 0; bit < 8; bit++) {
                TABLE[i] = TABLE[i] >>> 1 ^ -(TABLE[i] & 1) & 0xedb88320;
            }
        }
    }

    @Override
    public String process(byte[] job) {
        int sum = -1;
        for (byte value : job) {
            sum = sum >>> 8 ^ TABLE[(sum ^ value) & 0xff];
        }
        return Integer.toHexString(~sum);
    }
}
