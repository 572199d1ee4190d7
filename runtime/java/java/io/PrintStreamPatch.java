package java.io;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.StandardOutput;
import cortado.runtime.Utf8;

/**
 * A stream that was given no charset writes UTF-8 itself, and has no writers. That keeps buffers,
 * encoders and charsets out of a program that only prints.
 */
@Patch
final class PrintStreamPatch extends FilterOutputStream {
    /** At least so many characters go into one write. */
    private static final int LONGEST_PIECE = 1 << 16;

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
            if (textOut == null && highSurrogate == 0 && ((StringPatch) (Object) text).isCompact()) {
                byte[] latin1 = ((StringPatch) (Object) text).value;
                byte[] bytes = Utf8.ofLatin1(latin1);
                send(bytes, bytes.length, bytes == latin1);
            } else if (textOut == null) {
                writeUtf16(text);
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

    /** Holds back half a surrogate pair at the end. Half a pair anywhere else becomes a question mark. */
    private void writeUtf16(String text) throws IOException {
        byte[] bytes = new byte[3 * Math.min(text.length(), LONGEST_PIECE) + 1];
        int end = 0;
        for (int i = 0; i < text.length(); i++) {
            if (end > bytes.length - 4) {
                send(bytes, end, false);
                end = 0;
            }
            char unit = text.charAt(i);
            boolean endsPair = Character.isLowSurrogate(unit);
            if (highSurrogate != 0 && endsPair) {
                end = Utf8.put(bytes, end, Character.toCodePoint(highSurrogate, unit));
            } else if (highSurrogate != 0 || endsPair) {
                bytes[end++] = '?';
            }
            highSurrogate = Character.isHighSurrogate(unit) ? unit : 0;
            if (!Character.isSurrogate(unit)) {
                end = Utf8.put(bytes, end, unit);
            }
        }
        send(bytes, end, false);
    }

    /** @param isShared whether the array belongs to a string, so that no stream of the application may see it */
    private void send(byte[] bytes, int count, boolean isShared) throws IOException {
        if (out instanceof StandardOutput standard) {
            trouble |= standard.send(bytes, 0, count) != 0;
        } else {
            out.write(isShared ? bytes.clone() : bytes, 0, count);
        }
    }
}
