package sun.net.util;

import java.io.IOException;
import java.net.SocketAddress;

/** As by default on the JVM, the message of a socket's exception does not have the address. */
public final class SocketExceptions {
    private SocketExceptions() {}

    public static IOException of(IOException exception, SocketAddress address) {
        return exception;
    }
}
