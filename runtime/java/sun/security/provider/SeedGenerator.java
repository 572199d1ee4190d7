package sun.security.provider;

import cortado.system.Entropy;

/** Seeds the JDK's generators from the kernel. */
final class SeedGenerator {
    private static final int DIGEST_BYTES = 20;

    private SeedGenerator() {}

    public static void generateSeed(byte[] seed) {
        Entropy.fill(seed);
    }

    static byte[] getSystemEntropy() {
        byte[] bytes = new byte[DIGEST_BYTES];
        Entropy.fill(bytes);
        return bytes;
    }
}
