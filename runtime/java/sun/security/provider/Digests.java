package sun.security.provider;

import cortado.annotation.Fold;
import cortado.runtime.Ascii;
import java.security.MessageDigestSpi;

/** The JDK's message digests, some of which are visible only in this package. */
public final class Digests {
    private Digests() {}

    /** A new engine; null if there is none. A program that asks for only one name has no other. */
    public static MessageDigestSpi named(String name) {
        DigestBase prototype = prototype(name);
        try {
            return prototype == null ? null : (MessageDigestSpi) prototype.clone();
        } catch (CloneNotSupportedException impossible) {
            throw new InternalError(impossible);
        }
    }

    @Fold
    private static DigestBase prototype(String name) {
        return switch (Ascii.toUpperCase(name)) {
            case "MD2" -> new MD2();
            case "MD5" -> new MD5();
            case "SHA", "SHA1", "SHA-1" -> new SHA();
            case "SHA224", "SHA-224" -> new SHA2.SHA224();
            case "SHA256", "SHA-256" -> new SHA2.SHA256();
            case "SHA384", "SHA-384" -> new SHA5.SHA384();
            case "SHA512", "SHA-512" -> new SHA5.SHA512();
            case "SHA512/224", "SHA-512/224" -> new SHA5.SHA512_224();
            case "SHA512/256", "SHA-512/256" -> new SHA5.SHA512_256();
            case "SHA3-224" -> new SHA3.SHA224();
            case "SHA3-256" -> new SHA3.SHA256();
            case "SHA3-384" -> new SHA3.SHA384();
            case "SHA3-512" -> new SHA3.SHA512();
            default -> null;
        };
    }
}
