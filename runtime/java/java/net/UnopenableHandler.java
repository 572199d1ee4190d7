package java.net;

import java.io.IOException;

/** Serves a protocol of the JDK that is left out. Its URLs can be parsed and compared, but not opened. */
final class UnopenableHandler extends URLStreamHandler {
    private final int defaultPort;
    private final String reason;

    UnopenableHandler(int defaultPort, String reason) {
        this.defaultPort = defaultPort;
        this.reason = reason;
    }

    @Override
    protected int getDefaultPort() {
        return defaultPort;
    }

    @Override
    protected URLConnection openConnection(URL location) throws IOException {
        throw new UnknownServiceException("cannot open a URL of " + location.getProtocol() + ": " + reason);
    }

    @Override
    protected URLConnection openConnection(URL location, Proxy proxy) throws IOException {
        return openConnection(location);
    }
}
