package java.net;

import cortado.library.Catalogue;

/**
 * Brings in {@code jar:} URLs if a string of the program starts like one. Opening one checks the jar's signatures,
 * which takes several megabytes of cryptography.
 */
final class JarProtocol extends Catalogue {
    private static final String PROPERTY = "cortado.url.jar";

    private static final JarProtocol INSTANCE = new JarProtocol();

    private URLStreamHandler handler;

    private JarProtocol() {
        super(null, null);
        if (SystemProperties.builtIn(PROPERTY) != null) {
            handler = new sun.net.www.protocol.jar.Handler();
        }
    }

    static URLStreamHandler handler() {
        requireRunTime();
        return INSTANCE.handler != null
                ? INSTANCE.handler : new UnopenableHandler(-1, "build with -D" + PROPERTY + "=true");
    }

    @Override
    protected void offer(String text) {
        // Spelt out, the prefix would itself be such a string.
        if (handler == null && text.startsWith("jar") && text.startsWith(":", 3)) {
            handler = new sun.net.www.protocol.jar.Handler();
        }
    }
}
