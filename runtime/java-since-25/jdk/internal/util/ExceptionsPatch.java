package jdk.internal.util;

import cortado.annotation.Patch;
import cortado.annotation.Redirect;
import cortado.annotation.Replace;

/** Messages say what they do by default on the JVM: the names of hosts, but no addresses of sockets, users or jars. */
@Patch(replacesInitializer = true)
final class ExceptionsPatch {
    @Replace private static final boolean enhancedNonSocketExceptionText = true;

    @Replace
    public static void setup() {}

    /** The formats have nothing but {@code %s}, so they need no formatter. */
    @Redirect("java.lang.String.format")
    private static String fill(String format, Object[] texts) {
        StringBuilder message = new StringBuilder();
        int start = 0;
        for (int i = 0, end; (end = format.indexOf("%s", start)) >= 0; start = end + 2) {
            message.append(format, start, end).append((String) texts[i++]);
        }
        return message.append(format, start, format.length()).toString();
    }
}
