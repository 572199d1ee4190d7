package cortado.system.dns;

import cortado.system.CStrings;
import cortado.system.Entropy;
import java.util.Arrays;
import java.util.List;

/** A question for a name server, and the reading of its reply (RFC 1035, section 4). */
final class Query {
    static final int A = 1;
    static final int PTR = 12;
    static final int AAAA = 28;

    static final int NO_ERROR = 0;
    static final int NO_SUCH_NAME = 3;

    private static final int HEADER_BYTES = 12;
    private static final int LONGEST_LABEL = 63;
    private static final int LONGEST_NAME = 255;
    private static final int INTERNET = 1;
    private static final int POINTER = 0xc0;

    // Bits of the header's third byte.
    private static final int IS_REPLY = 0x80;
    private static final int TRUNCATED = 0x02;
    private static final int RECURSION_DESIRED = 0x01;

    final byte[] message;

    private final int type;

    private Query(byte[] message, int type) {
        this.message = message;
        this.type = type;
    }

    /** Null if the name, which has no dot at its end, is not one that DNS can have. */
    static Query about(String name, int type) {
        byte[] text = CStrings.encode(name);
        if (text.length + 2 > LONGEST_NAME) {
            return null;
        }
        byte[] message = new byte[HEADER_BYTES + text.length + 2 + 4];
        long identifier = Entropy.nextLong();
        message[0] = (byte) identifier;
        message[1] = (byte) (identifier >> 8);
        message[2] = RECURSION_DESIRED;
        message[5] = 1;
        System.arraycopy(text, 0, message, HEADER_BYTES + 1, text.length);
        for (int start = 0, end = 0; start <= text.length; start = ++end) {
            while (end < text.length && text[end] != '.') {
                end++;
            }
            if (end == start || end - start > LONGEST_LABEL) {
                return null;
            }
            message[HEADER_BYTES + start] = (byte) (end - start);
        }
        message[message.length - 3] = (byte) type;
        message[message.length - 1] = INTERNET;
        return new Query(message, type);
    }

    static boolean isTruncated(byte[] reply) {
        return (reply[2] & TRUNCATED) != 0;
    }

    static int status(byte[] reply) {
        return reply[3] & 0xf;
    }

    /** Whether a message has this one's identifier and question. A server may change the case of letters. */
    boolean isAnsweredBy(byte[] reply) {
        boolean matches = reply.length >= message.length && reply[0] == message[0] && reply[1] == message[1]
                && (reply[2] & IS_REPLY) != 0 && number(reply, 4) == 1;
        for (int i = HEADER_BYTES; matches && i < message.length; i++) {
            matches = (reply[i] | ' ') == (message[i] | ' ');
        }
        return matches;
    }

    /**
     * Adds the addresses in a reply, or for {@link #PTR} its names. Aliases need no following, since the server
     * lists the records at the end of their chain. Reading stops at the first record that is malformed.
     */
    void addAnswers(byte[] reply, List<byte[]> answers) {
        int at = message.length;
        for (int count = number(reply, 6); count > 0; count--) {
            int fields = endOfName(reply, at);
            int data = fields + 10;
            if (data > reply.length || (at = data + number(reply, fields + 8)) > reply.length) {
                break;
            }
            if (number(reply, fields) == type && number(reply, fields + 2) == INTERNET) {
                byte[] answer = type == PTR ? hostName(reply, data) : Arrays.copyOfRange(reply, data, at);
                if (answer != null && (type == PTR || answer.length == (type == A ? 4 : 16))) {
                    answers.add(answer);
                }
            }
        }
    }

    static int number(byte[] bytes, int at) {
        return (bytes[at] & 0xff) << 8 | bytes[at + 1] & 0xff;
    }

    private static int endOfName(byte[] reply, int at) {
        while (at < reply.length && reply[at] != 0) {
            if ((reply[at] & POINTER) != 0) {
                return at + 2;
            }
            at += reply[at] + 1;
        }
        return at + 1;
    }

    /** Expands a name. Null if it is malformed, or has characters that are not safe to hand to a program. */
    private static byte[] hostName(byte[] reply, int at) {
        byte[] name = new byte[LONGEST_NAME];
        int length = 0;
        // The limit on steps ends a loop of pointers.
        for (int steps = 0; steps < LONGEST_NAME && at < reply.length; steps++) {
            int size = reply[at] & 0xff;
            if (size == 0) {
                return length == 0 ? null : Arrays.copyOf(name, length - 1);
            }
            if (size >= POINTER && at + 1 < reply.length) {
                at = number(reply, at) & 0x3fff;
                continue;
            }
            if (size > LONGEST_LABEL || at + size >= reply.length || length + size >= name.length) {
                return null;
            }
            for (at++; size > 0; size--) {
                if (!isInHostNames(name[length++] = reply[at++])) {
                    return null;
                }
            }
            name[length++] = '.';
        }
        return null;
    }

    private static boolean isInHostNames(byte unit) {
        return (unit | ' ') >= 'a' && (unit | ' ') <= 'z' || unit >= '0' && unit <= '9' || unit == '-' || unit == '_';
    }
}
