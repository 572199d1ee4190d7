package java.io;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import sun.nio.cs.UTF_8;

/**
 * A stream that was given no charset writes UTF-8 itself, and has no writers. That keeps buffers,
 * encoders and charsets out of a program that only prints.
 */
@Patch
final class PrintStreamPatch extends FilterOutputStream {
    @Alias private boolean autoFlush;
    @Alias private boolean trouble;
    @Alias private boolean closing;
    @Alias private BufferedWriter textOut;
    @Alias private OutputStreamWriter charOut;

    /** The first half of a surrogate pair, whose second half has not been printed yet; else 0. */
    private char highSurrogate;

    @Replace
    private PrintStreamPatch(boolean autoFlush, OutputStream out) {
        super(out);
        this.autoFlush = autoFlush;
    }

    @Alias
    private native void ensureOpen() throws IOException;

    @Replace
    private void write(String text) {
        writeText(text);
    }

    @Replace
    private void write(char[] text) {
        writeText(new String(text));
    }

    @Replace
    private void writeln(String text) {
        writeText(text.concat("\n"));
    }

    @Replace
    private void writeln(char[] text) {
        writeln(new String(text));
    }

    @Replace
    private void newLine() {
        writeText("\n");
    }

    @Replace
    @Override
    public synchronized void close() {
        if (closing) {
            return;
        }
        closing = true;
        try {
            if (textOut != null) {
                textOut.close();
            } else if (highSurrogate != 0) {
                out.write('?');
            }
            out.flush();
            out.close();
        } catch (IOException e) {
            trouble = true;
        }
        out = null;
    }

    private synchronized void writeText(String text) {
        try {
            ensureOpen();
            if (textOut == null) {
                byte[] bytes = wholePairs(text).getBytes(UTF_8.INSTANCE);
                out.write(bytes, 0, bytes.length);
            } else {
                textOut.write(text);
                textOut.flushBuffer();
                charOut.flushBuffer();
            }
            if (autoFlush) {
                out.flush();
            }
        } catch (IOException e) {
            trouble = true;
        }
    }

    /** Holds back half a surrogate pair at the end, and puts one that was held back in front. */
    private String wholePairs(String text) {
        if (highSurrogate != 0) {
            text = String.valueOf(highSurrogate).concat(text);
            highSurrogate = 0;
        }
        int last = text.length() - 1;
        if (last < 0 || !Character.isHighSurrogate(text.charAt(last))) {
            return text;
        }
        highSurrogate = text.charAt(last);
        return text.substring(0, last);
    }
}
