package javax.crypto;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.security.NoSuchAlgorithmException;
import java.util.Objects;

@Patch
final class CipherPatch {
    @Alias
    private static native String[] tokenizeTransformation(String transformation) throws NoSuchAlgorithmException;

    /** The JDK asks a security manager, to learn that its policy allows everything. */
    @Replace
    private static CryptoPermission getConfiguredPermission(String transformation) throws NoSuchAlgorithmException {
        tokenizeTransformation(Objects.requireNonNull(transformation));
        return CryptoAllPermission.INSTANCE;
    }
}
