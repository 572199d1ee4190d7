// Socket channels on the loopback interface: selectors, options, datagrams, Unix sockets, and closing what another
// thread waits on.
// stress: no
import static java.net.StandardSocketOptions.*;

import java.io.*;
import java.net.*;
import java.nio.ByteBuffer;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import jdk.net.ExtendedSocketOptions;

public class NetworkChannels {
    interface Action { Object run() throws Exception; }

    static final InetAddress LOCAL = InetAddress.getLoopbackAddress();
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(LOCAL, 0);

    static void show(String name, Action action) {
        Object outcome;
        try { outcome = action.run(); } catch (Exception e) { outcome = e; }
        System.out.println(name + ": " + outcome);
    }

    static ByteBuffer bytes(String text) { return ByteBuffer.wrap(text.getBytes()); }

    static String read(ReadableByteChannel channel) throws IOException {
        ByteBuffer buffer = ByteBuffer.allocate(64);
        return channel.read(buffer) + " " + new String(buffer.array(), 0, buffer.position());
    }

    /** Gives the running thread time to block, and then disturbs it. */
    static void soon(Closeable disturbance) {
        new Thread(() -> {
            try { Thread.sleep(100); disturbance.close(); } catch (Exception e) { System.out.println(e); }
        }).start();
    }

    static <T> void option(NetworkChannel channel, SocketOption<T> option, T value) {
        show(option.name(), () -> channel.setOption(option, value).getOption(option));
    }

    static void selector() throws IOException {
        try (Selector selector = Selector.open();
                ServerSocketChannel listener = ServerSocketChannel.open().bind(ANY_PORT);
                SocketChannel client = SocketChannel.open()) {
            SelectionKey accepting = listener.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
            show("idle", () -> selector.select(5) + " " + listener.accept());
            show("in use", () -> { try (var second = ServerSocketChannel.open()) { return second.bind(listener.getLocalAddress()); } });
            client.configureBlocking(false);
            client.connect(listener.getLocalAddress());
            show("ready", () -> selector.select() + " " + accepting.isAcceptable());
            SocketChannel server = listener.accept();
            client.configureBlocking(true);
            show("connected", () -> client.finishConnect() && server.getRemoteAddress().equals(client.getLocalAddress()));
            option(client, SO_SNDBUF, 9000);
            option(client, SO_RCVBUF, 20000);
            option(client, SO_REUSEPORT, true);
            option(client, IP_TOS, 16);
            option(client, ExtendedSocketOptions.TCP_KEEPIDLE, 77);
            option(server, SO_LINGER, 0);
            client.write(new ByteBuffer[] {bytes("two "), bytes("parts")});
            show("read", () -> read(server));
            selector.selectedKeys().clear();
            soon(selector::wakeup);
            show("woken", selector::select);
            server.close();
            show("reset", () -> read(client));
            show("broken", () -> client.write(bytes("x")));
        }
        try (Socket bound = new Socket(); SocketChannel client = SocketChannel.open()) {
            bound.bind(ANY_PORT);
            show("refused", () -> new Socket(LOCAL, bound.getLocalPort()));
            client.configureBlocking(false);
            show("refused later", () -> {
                client.connect(bound.getLocalSocketAddress());
                client.configureBlocking(true);
                return client.finishConnect();
            });
        }
    }

    static void disturbances() throws IOException {
        ServerSocket listener = new ServerSocket(0, 1, LOCAL);
        soon(listener);
        show("closed while accepting", () -> { try { return listener.accept(); } catch (SocketException e) { return listener.isClosed(); } });
        Pipe pipe = Pipe.open();
        pipe.sink().write(bytes("piped"));
        show("pipe", () -> read(pipe.source()));
        soon(Thread.currentThread()::interrupt);
        show("interrupted while reading", () -> read(pipe.source()));
        Thread.interrupted();
    }

    static void datagrams() throws IOException {
        try (DatagramChannel a = DatagramChannel.open(StandardProtocolFamily.INET).bind(ANY_PORT);
                DatagramChannel b = DatagramChannel.open().bind(ANY_PORT);
                DatagramChannel stranger = DatagramChannel.open().bind(ANY_PORT)) {
            a.send(bytes(""), b.getLocalAddress());
            show("empty", () -> b.receive(ByteBuffer.allocate(4)).equals(a.getLocalAddress()));
            b.connect(a.getLocalAddress());
            a.connect(b.getLocalAddress()).write(bytes("datagram"));
            show("connected", () -> read(b));
            stranger.connect(a.getLocalAddress()).write(bytes("?"));
            show("unreachable", () -> read(stranger));
            show("disconnected", () -> b.disconnect().getRemoteAddress());
            option(a, SO_BROADCAST, true);
            option(a, IP_MULTICAST_TTL, 3);
            option(a, IP_MULTICAST_LOOP, false);
            NetworkInterface loopback = NetworkInterface.getByInetAddress(LOCAL);
            show("interface", () -> List.of(loopback, loopback.getIndex(), loopback.isUp(), loopback.isLoopback(),
                    loopback.getMTU(), loopback.getInterfaceAddresses()));
            show("group", () -> a.join(InetAddress.getByName("239.1.2.3"), loopback).isValid());
        }
    }

    static void unixDomain() throws IOException {
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(null);
                SocketChannel client = SocketChannel.open(listener.getLocalAddress());
                SocketChannel server = listener.accept()) {
            Path path = ((UnixDomainSocketAddress) listener.getLocalAddress()).getPath();
            client.write(bytes("local"));
            show("unix", () -> read(server) + " [" + server.getRemoteAddress() + "]");
            show("peer", () -> server.getOption(ExtendedSocketOptions.SO_PEERCRED).user().equals(Files.getOwner(path)));
            Files.delete(path);
        }
    }

    public static void main(String[] args) throws Exception {
        selector();
        disturbances();
        datagrams();
        unixDomain();
    }
}
