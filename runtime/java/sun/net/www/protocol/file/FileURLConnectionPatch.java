package sun.net.www.protocol.file;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import java.text.Collator;

@Patch
final class FileURLConnectionPatch {
    /** A directory is listed in the order of strings, which keeps collation out of every program that opens a URL. */
    @Redirect("java.text.Collator.getInstance")
    private static Collator naturalOrder() {
        return null;
    }
}
