package java.security;

import cortado.annotation.Alias;
import cortado.annotation.Needs;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.util.Objects;
import sun.security.jca.GetInstance;
import sun.security.jca.ProvidersPatch;
import sun.security.provider.Digests;

/** Makes the JDK's digests directly, in a program that has no other use for providers. */
@Patch(replacesInitializer = true)
final class MessageDigestPatch {
    @Replace
    public static MessageDigest getInstance(String algorithm) throws NoSuchAlgorithmException {
        Objects.requireNonNull(algorithm, "null algorithm name");
        if (ProvidersPatch.areInUse()) {
            return MessageDigest.getInstance(algorithm,
                    GetInstance.getService("MessageDigest", algorithm).getProvider());
        }
        MessageDigestSpi engine = Digests.named(algorithm);
        if (engine == null) {
            throw new NoSuchAlgorithmException(algorithm + " MessageDigest not available");
        }
        return new Direct(algorithm, engine);
    }

    @Alias
    @Needs("providers")
    public native Provider getProvider();

    private static final class Direct extends MessageDigest implements Cloneable {
        private MessageDigestSpi engine;

        Direct(String algorithm, MessageDigestSpi engine) {
            super(algorithm);
            this.engine = engine;
        }

        @Override
        public Object clone() throws CloneNotSupportedException {
            Direct copy = (Direct) super.clone();
            copy.engine = (MessageDigestSpi) engine.clone();
            return copy;
        }

        @Override
        protected int engineGetDigestLength() {
            return engine.engineGetDigestLength();
        }

        @Override
        protected void engineUpdate(byte value) {
            engine.engineUpdate(value);
        }

        @Override
        protected void engineUpdate(byte[] bytes, int offset, int count) {
            engine.engineUpdate(bytes, offset, count);
        }

        @Override
        protected byte[] engineDigest() {
            return engine.engineDigest();
        }

        @Override
        protected int engineDigest(byte[] bytes, int offset, int count) throws DigestException {
            return engine.engineDigest(bytes, offset, count);
        }

        @Override
        protected void engineReset() {
            engine.engineReset();
        }
    }
}
