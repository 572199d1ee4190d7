package java.nio.charset;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;

/** Makes the rare results for long sequences afresh, where the JDK keeps them in concurrent maps. */
@Patch
final class CoderResultPatch {
    private static final int MALFORMED = 2;
    private static final int UNMAPPABLE = 3;

    @Alias private static CoderResult[] malformed4;
    @Alias private static CoderResult[] unmappable4;

    @Alias
    private CoderResultPatch(int type, int length) {}

    @Replace
    public static CoderResult malformedForLength(int length) {
        return result(malformed4, MALFORMED, length);
    }

    @Replace
    public static CoderResult unmappableForLength(int length) {
        return result(unmappable4, UNMAPPABLE, length);
    }

    private static CoderResult result(CoderResult[] shortOnes, int type, int length) {
        if (length <= 0) {
            throw new IllegalArgumentException("Non-positive length");
        }
        return length <= shortOnes.length ? shortOnes[length - 1]
                : (CoderResult) (Object) new CoderResultPatch(type, length);
    }
}
