// Digests, MACs, ciphers, signatures and random numbers through the JDK's providers, and a provider of the program's.
// ci: no
// stress: no
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.MessageDigestSpi;
import java.security.NoSuchAlgorithmException;
import java.security.Provider;
import java.security.SecureRandom;
import java.security.Security;
import java.security.Signature;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.UUID;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

public class Cryptography {
    static final byte[] MESSAGE = "firmware 2.4.1, to be installed at night".getBytes();

    public static class Length extends MessageDigestSpi {
        private byte count;

        @Override protected void engineUpdate(byte value) { count++; }
        @Override protected void engineUpdate(byte[] bytes, int offset, int length) { count += length; }
        @Override protected byte[] engineDigest() { return new byte[] {count}; }
        @Override protected void engineReset() { count = 0; }
    }

    static void show(String name, byte[] bytes) {
        System.out.println(name + " " + HexFormat.of().formatHex(bytes));
    }

    static void sign(String keys, int bits, String algorithm, SecureRandom random) throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(keys);
        generator.initialize(bits, random);
        KeyPair pair = generator.generateKeyPair();
        Signature signature = Signature.getInstance(algorithm);
        signature.initSign(pair.getPrivate(), random);
        signature.update(MESSAGE);
        byte[] signed = signature.sign();
        signature.initVerify(pair.getPublic());
        signature.update(MESSAGE);
        System.out.println(algorithm + " " + signature.getProvider().getName() + " " + Arrays.hashCode(signed) + " " + signature.verify(signed));
    }

    public static void main(String[] args) throws GeneralSecurityException {
        byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(new PBEKeySpec("secret".toCharArray(), MESSAGE, 10, 256)).getEncoded();
        Mac mac = Mac.getInstance("HmacSHA512");
        mac.init(new SecretKeySpec(key, "HmacSHA512"));
        show("mac", mac.doFinal(MESSAGE));
        for (String name : new String[] {"AES/CBC/PKCS5Padding", "AES/CTR/NoPadding", "ChaCha20-Poly1305"}) {
            Cipher cipher = Cipher.getInstance(name);
            boolean isAes = name.startsWith("AES");
            cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, isAes ? "AES" : "ChaCha20"), new IvParameterSpec(key, 0, isAes ? 16 : 12));
            show(name, cipher.doFinal(MESSAGE));
        }
        Cipher gcm = Cipher.getInstance("AES/GCM/NoPadding");
        gcm.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, key, 0, 12));
        byte[] sealed = gcm.doFinal(MESSAGE);
        show("gcm", sealed);
        sealed[0]++;
        gcm.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, "AES"), gcm.getParameters());
        try {
            gcm.doFinal(sealed);
        } catch (AEADBadTagException damaged) {
            System.out.println("damage found, longest key " + Cipher.getMaxAllowedKeyLength("AES"));
        }
        SecureRandom seeded = SecureRandom.getInstance("SHA1PRNG");
        seeded.setSeed(key);
        sign("RSA", 1024, "SHA256withRSA", seeded);
        sign("EC", 256, "SHA256withECDSA", seeded);
        sign("Ed25519", 255, "Ed25519", seeded);
        for (SecureRandom random : new SecureRandom[] {new SecureRandom(), SecureRandom.getInstance("DRBG"), SecureRandom.getInstanceStrong()}) {
            System.out.println(random.getAlgorithm() + " " + random.getProvider().getName() + " " + new BigInteger(128, random).equals(new BigInteger(128, random)));
        }
        System.out.println(UUID.randomUUID().version() + " " + MessageDigest.getInstance("sha-256").getProvider().getName());
        try {
            MessageDigest.getInstance("Length");
        } catch (NoSuchAlgorithmException absent) {
            System.out.println(absent.getMessage());
        }
        Provider own = new Provider("Own", "1", "counts bytes") {};
        own.put("MessageDigest.Length", "Cryptography$Length");
        Security.addProvider(own);
        show("length", MessageDigest.getInstance("Length").digest(MESSAGE));
    }
}
