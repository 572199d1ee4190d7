package cortado.system;

/** Steps through a system file that has a record on each line. A file that cannot be read has none. */
public final class Table {
    /** Stands for any run of spaces and tabs. In such a table, a field that starts with '#' starts a comment. */
    public static final char BLANKS = ' ';

    private final byte[] text;
    private final char separator;
    private int position;
    private int lineEnd = -1;

    public Table(String path, char separator) {
        this(WholeFile.read(path), separator);
    }

    public Table(byte[] text, char separator) {
        this.text = text == null ? new byte[0] : text;
        this.separator = separator;
    }

    public boolean nextLine() {
        position = ++lineEnd;
        while (lineEnd < text.length && text[lineEnd] != '\n') {
            lineEnd++;
        }
        return position < text.length;
    }

    /** Skips so many fields of the line, and takes the next. Past the last, a field is empty. */
    public byte[] bytesAfter(int skipped) {
        while (separator == BLANKS && position < lineEnd && isSeparator(text[position])) {
            position++;
        }
        if (separator == BLANKS && position < lineEnd && text[position] == '#') {
            position = lineEnd;
        }
        int start = position;
        while (position < lineEnd && !isSeparator(text[position])) {
            position++;
        }
        byte[] field = new byte[position - start];
        System.arraycopy(text, start, field, 0, field.length);
        position = Math.min(position + 1, lineEnd);
        return skipped == 0 ? field : bytesAfter(skipped - 1);
    }

    public String next() {
        return textAfter(0);
    }

    public String textAfter(int skipped) {
        return CStrings.decode(bytesAfter(skipped));
    }

    public long numberAfter(int skipped) {
        return number(textAfter(skipped));
    }

    /** The value of decimal digits; -1 for any other text. */
    public static long number(String text) {
        long value = text.isEmpty() || text.length() > 18 ? -1 : 0;
        for (int i = 0; i < text.length() && value >= 0; i++) {
            char digit = text.charAt(i);
            value = digit < '0' || digit > '9' ? -1 : value * 10 + digit - '0';
        }
        return value;
    }

    private boolean isSeparator(byte unit) {
        return unit == separator || separator == BLANKS && (unit == '\t' || unit == '\r');
    }
}
