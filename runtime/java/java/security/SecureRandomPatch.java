package java.security;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.system.Entropy;
import sun.security.jca.Providers;
import sun.security.jca.ProvidersPatch;

/** The default generator is the kernel's, unless the program has put a provider with its own before the JDK's. */
@Patch(replacesInitializer = true)
final class SecureRandomPatch {
    @Alias private Provider provider;
    @Alias private SecureRandomSpi secureRandomSpi;
    @Alias private String algorithm;

    @Alias
    @Needs("providers")
    public native Provider getProvider();

    @Replace
    public static byte[] getSeed(int count) {
        if (count < 0) {
            throw new IllegalArgumentException("numBytes cannot be negative");
        }
        byte[] seed = new byte[count];
        Entropy.fill(seed);
        return seed;
    }

    @Replace
    private void getDefaultPRNG(boolean isSeeded, byte[] seed) throws NoSuchAlgorithmException {
        Provider.Service service = ProvidersPatch.areInUse() ? findService() : null;
        secureRandomSpi = service == null ? new FromKernel() : (SecureRandomSpi) service.newInstance(null);
        if (isSeeded) {
            secureRandomSpi.engineSetSeed(seed);
        }
        if ((Object) getClass() == SecureRandom.class) {
            algorithm = service == null ? "NativePRNG" : service.getAlgorithm();
        }
    }

    /** Sets the provider too. Null stands for the JDK's. */
    private Provider.Service findService() {
        for (Provider candidate : Providers.getProviderList().providers()) {
            provider = candidate;
            if (candidate.getName().equals("SUN")) {
                return null;
            }
            if (candidate.getDefaultSecureRandomService() != null) {
                return candidate.getDefaultSecureRandomService();
            }
        }
        return null;
    }

    private static final class FromKernel extends SecureRandomSpi {
        private static final long serialVersionUID = 1;

        /** A seed may only add to the randomness, and the kernel's needs none. */
        @Override
        protected void engineSetSeed(byte[] seed) {}

        @Override
        protected void engineNextBytes(byte[] bytes) {
            Entropy.fill(bytes);
        }

        @Override
        protected byte[] engineGenerateSeed(int count) {
            return getSeed(count);
        }

        @Override
        public String toString() {
            return "NativePRNG";
        }
    }
}
