// A virtual thread that waits for a socket is woken by data, a time limit, an interrupt or a close.
// since: 21
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;

public class VirtualThreadSockets {
    interface Waking {
        void wake(Thread reader, Socket own, Socket peer) throws IOException;
    }

    public static void main(String[] arguments) throws Exception {
        read(0, (reader, own, peer) -> peer.getOutputStream().write(42));
        read(120, (reader, own, peer) -> {});
        read(0, (reader, own, peer) -> reader.interrupt());
        read(0, (reader, own, peer) -> own.close());
    }

    static void read(int limitMillis, Waking waking) throws IOException, InterruptedException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket own = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket peer = server.accept()) {
            own.setSoTimeout(limitMillis);
            Thread reader = Thread.startVirtualThread(() -> {
                try {
                    System.out.println("read " + own.getInputStream().read());
                } catch (IOException failure) {
                    System.out.println(failure.getClass().getName() + ", interrupted " + Thread.interrupted());
                }
            });
            // The outcome is the same if the reader has not begun to wait.
            Thread.sleep(20);
            waking.wake(reader, own, peer);
            reader.join();
            System.out.println("closed " + own.isClosed());
        }
    }
}
