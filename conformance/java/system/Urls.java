// Opens file and http URLs. The web server is its own, on the loopback interface.
// stress: no
import java.io.*;
import java.net.*;
import java.nio.file.*;

public class Urls {
    interface Action { Object run() throws Exception; }

    static void show(String name, Action action) {
        Object outcome;
        try { outcome = action.run(); } catch (Exception e) { outcome = e.getClass(); }
        System.out.println(name + ": " + outcome);
    }

    static String read(URL url) throws IOException {
        try (InputStream in = url.openStream()) { return new String(in.readAllBytes()).replace('\n', '|'); }
    }

    static void files() throws IOException {
        Path folder = Files.createTempDirectory("urls"), text = folder.resolve("a b.txt");
        Files.writeString(text, "plain");
        show("file", () -> read(text.toUri().toURL()));
        show("directory", () -> read(folder.toFile().toURI().toURL()));
        Files.delete(text);
        show("deleted", () -> read(text.toUri().toURL()));
        Files.delete(folder);
    }

    /** Answers on connections that it keeps alive, until the listener is closed. */
    static void serve(ServerSocket listener) {
        while (!listener.isClosed()) {
            try (Socket client = listener.accept()) {
                BufferedReader in = new BufferedReader(new InputStreamReader(client.getInputStream()));
                for (String request; (request = in.readLine()) != null; ) {
                    char[] body = {};
                    for (String header; !(header = in.readLine()).isEmpty(); ) {
                        if (header.startsWith("Content-Length: ")) body = new char[Integer.parseInt(header.substring(16))];
                    }
                    for (int i = 0; i < body.length; i++) body[i] = (char) in.read();
                    client.getOutputStream().write(("HTTP/1.1 " + switch (request.split(" ")[1]) {
                        case "/old" -> "302 Found\r\nLocation: /chunks\r\nContent-Length: 0\r\n\r\n";
                        case "/chunks" -> "200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nin\r\n7\r\n chunks\r\n0\r\n\r\n";
                        case "/echo" -> "201 Created\r\nContent-Length: " + body.length + "\r\n\r\n" + new String(body);
                        default -> "404 Not Found\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";
                    }).getBytes());
                }
            } catch (IOException closed) {
                return;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        files();
        show("parsed only", () -> new URL("https://example.invalid/a?b").getDefaultPort() + " " + new URL("mailto:a@example.invalid").getPath());
        show("unknown", () -> new URL("nothing:here"));
        try (ServerSocket listener = new ServerSocket(0, 4, InetAddress.getLoopbackAddress())) {
            Thread server = new Thread(() -> serve(listener));
            server.setDaemon(true);
            server.start();
            URL base = new URL("http://127.0.0.1:" + listener.getLocalPort());
            show("redirected", () -> read(new URL(base, "/old")));
            HttpURLConnection post = (HttpURLConnection) new URL(base, "/echo").openConnection();
            post.setDoOutput(true);
            post.getOutputStream().write("posted".getBytes());
            show("post", () -> post.getResponseCode() + " " + new String(post.getInputStream().readAllBytes()));
            show("missing", () -> read(new URL(base, "/none")));
        }
    }
}
