package java.io;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import java.nio.charset.Charset;
import sun.nio.cs.UTF_8;

/** A stream knows its charset, and takes that of another which it wraps. */
@Patch
final class PrintStreamSince21Patch extends FilterOutputStream {
    @Alias private boolean autoFlush;
    @Alias private Charset charset;
    @Alias private BufferedWriter textOut;
    @Alias private OutputStreamWriter charOut;

    @Replace
    private PrintStreamSince21Patch(boolean autoFlush, OutputStream out) {
        super(out);
        this.autoFlush = autoFlush;
        if (out instanceof PrintStreamSince21Patch wrapped && wrapped.charset != null) {
            charset = wrapped.charset;
            charOut = new OutputStreamWriter(this, charset);
            textOut = new BufferedWriter(charOut);
        }
    }

    @Replace
    public Charset charset() {
        return charset == null ? UTF_8.INSTANCE : charset;
    }
}
