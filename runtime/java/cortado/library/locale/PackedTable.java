package cortado.library.locale;

import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Keys with strings or arrays of strings, as bytes. That takes a fifth of the room that the objects would.
 *
 * <p>A count comes first. Each entry is a key, a kind, and a string, a count and strings, or the index of an earlier
 * entry with the same value. A string is UTF-8 and an end mark. Numbers have two bytes.
 */
final class PackedTable {
    private static final int STRING = 0;
    private static final int ARRAY = 1;
    private static final int SHARED = 2;

    /** UTF-8 never has this byte. */
    private static final byte END = -1;

    private final byte[] bytes;
    private int position;

    private PackedTable(byte[] bytes) {
        this.bytes = bytes;
    }

    static byte[] pack(List<Object[]> entries) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(32 * entries.size());
        Map<Object, Integer> indices = new IdentityHashMap<>(entries.size());
        writeNumber(out, entries.size());
        for (int i = 0; i < entries.size(); i++) {
            Object value = entries.get(i)[1];
            Integer earlier = indices.putIfAbsent(value, i);
            writeString(out, (String) entries.get(i)[0]);
            out.write(earlier != null ? SHARED : value instanceof String ? STRING : ARRAY);
            if (earlier != null) {
                writeNumber(out, earlier);
            } else if (value instanceof String[] strings) {
                writeNumber(out, strings.length);
                for (String string : strings) {
                    writeString(out, string);
                }
            } else {
                writeString(out, (String) value);
            }
        }
        return out.toByteArray();
    }

    static Object[][] unpack(byte[] bytes) {
        PackedTable in = new PackedTable(bytes);
        Object[][] entries = new Object[in.readNumber()][];
        for (int i = 0; i < entries.length; i++) {
            String key = in.readString();
            int kind = bytes[in.position++];
            Object value =
                    kind == SHARED ? entries[in.readNumber()][1] : kind == STRING ? in.readString() : in.readStrings();
            entries[i] = new Object[] {key, value};
        }
        return entries;
    }

    private static void writeNumber(ByteArrayOutputStream out, int number) {
        out.write(number >> Byte.SIZE);
        out.write(number);
    }

    private static void writeString(ByteArrayOutputStream out, String string) {
        out.writeBytes(string.getBytes(StandardCharsets.UTF_8));
        out.write(END);
    }

    private int readNumber() {
        return (bytes[position++] & 0xff) << Byte.SIZE | bytes[position++] & 0xff;
    }

    private String readString() {
        int start = position;
        while (bytes[position] != END) {
            position++;
        }
        return new String(bytes, start, position++ - start, StandardCharsets.UTF_8);
    }

    private String[] readStrings() {
        String[] strings = new String[readNumber()];
        for (int i = 0; i < strings.length; i++) {
            strings[i] = readString();
        }
        return strings;
    }
}
