package java.lang;

import cortado.runtime.Resources;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLConnection;
import java.net.URLStreamHandler;
import java.util.List;

/** Opens URLs of the form {@code resource:/NAME}, for one of the resources with that name. */
final class ResourceHandler extends URLStreamHandler {
    private final int index;

    private ResourceHandler(int index) {
        this.index = index;
    }

    @SuppressWarnings("deprecation")
    static URL locate(String name, int index) {
        try {
            return new URL("resource", null, -1, "/" + name, new ResourceHandler(index));
        } catch (MalformedURLException impossible) {
            throw new InternalError(impossible);
        }
    }

    @Override
    protected URLConnection openConnection(URL location) {
        return new URLConnection(location) {
            @Override
            public void connect() {
                connected = true;
            }

            @Override
            public InputStream getInputStream() throws IOException {
                List<InputStream> found = Resources.open(url.getPath().substring(1));
                if (index >= found.size()) {
                    throw new FileNotFoundException(url.getPath());
                }
                return found.get(index);
            }
        };
    }

    /** The JDK's own comparison would look up the host's address. */
    @Override
    protected boolean equals(URL first, URL second) {
        return first.toString().equals(second.toString());
    }

    @Override
    protected int hashCode(URL location) {
        return location.getPath().hashCode();
    }
}
