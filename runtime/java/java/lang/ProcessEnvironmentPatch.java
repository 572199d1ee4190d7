package java.lang;

import static cortado.runtime.Build.WORD_BYTES;

import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.runtime.Platform;
import cortado.system.CStrings;
import java.util.ArrayList;
import java.util.List;

@Patch
final class ProcessEnvironmentPatch {
    /** Each name and then its value. */
    @Replace
    private static byte[][] environ() {
        List<byte[]> parts = new ArrayList<>();
        for (Address next = Platform.environment(); !next.loadWord(0).isZero(); next = next.plus(WORD_BYTES)) {
            Address entry = next.loadWord(0);
            int equals = 0;
            while (entry.loadByte(equals) != 0 && entry.loadByte(equals) != '=') {
                equals++;
            }
            if (entry.loadByte(equals) != 0) {
                parts.add(CStrings.read(entry, equals));
                parts.add(CStrings.read(entry.plus(equals + 1)));
            }
        }
        return parts.toArray(new byte[parts.size()][]);
    }
}
