package java.net;

import cortado.annotation.Patch;
import cortado.annotation.Replace;

@Patch
final class URL$DefaultFactoryPatch {
    /** The JDK loads most handlers by name. */
    @Replace
    public URLStreamHandler createURLStreamHandler(String protocol) {
        return switch (protocol) {
            case "file" -> new sun.net.www.protocol.file.Handler();
            case "jar" -> JarProtocol.handler();
            case "http" -> new sun.net.www.protocol.http.Handler();
            case "https" -> new UnopenableHandler(443, "TLS is left out");
            case "ftp" -> new UnopenableHandler(21, "the protocol is left out");
            case "mailto", "jrt", "jmod" -> new UnopenableHandler(-1, "the protocol is left out");
            default -> null;
        };
    }
}
