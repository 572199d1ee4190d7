// Looks names up in a name server of its own, whose replies are stale, cut short, aliased or malformed. The JVM
// cannot be sent to another server, so it reads the same names from a file.
// java: -Dreference=true
import java.io.*;
import java.net.*;
import java.nio.file.*;
import java.util.*;

public class NameLookup {
    static final int A = 1, CNAME = 5, PTR = 12, AAAA = 28;
    static final int TRUNCATED = 0x200, SERVER_FAILURE = 2, NO_SUCH_NAME = 3;
    static final byte[] QUESTION = {(byte) 0xc0, 12};

    static final String HOSTS = """
            192.0.2.1 one.test one.test. one ONE.Test alias.test
            2001:db8::1 one.test one.test. one ONE.Test
            192.0.2.2 big.test
            192.0.2.3 big.test
            192.0.2.4 flaky.test
            192.0.2.5 deep.two
            192.0.2.6 cut.test
            """;

    static boolean flaked;

    static byte[] labels(String name) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (String label : name.split("\\.")) {
            out.write(label.length());
            out.write(label.getBytes());
        }
        out.write(0);
        return out.toByteArray();
    }

    static byte[] record(byte[] owner, int type, byte[] data) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.write(owner);
        out.writeInt(type << 16 | 1);
        out.writeInt(60);
        out.writeShort(data.length);
        out.write(data);
        return bytes.toByteArray();
    }

    static byte[] host(int last) throws IOException { return record(QUESTION, A, new byte[] {(byte) 192, 0, 2, (byte) last}); }

    static byte[] reply(byte[] query, int flags, byte[]... records) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.write(query, 0, 2);
        out.writeInt((0x8180 | flags) << 16 | 1);
        out.writeShort(records.length);
        out.writeInt(0);
        out.write(query, 12, query.length - 12);
        for (byte[] record : records) out.write(record);
        return bytes.toByteArray();
    }

    static byte[] answer(byte[] query, boolean overTcp) throws IOException {
        StringBuilder name = new StringBuilder();
        for (int at = 12; query[at] != 0; at += query[at] + 1) {
            for (int i = 1; i <= query[at]; i++) name.append((char) (query[at + i] | (query[at + i] >= 'A' ? ' ' : 0)));
            name.append('.');
        }
        if (query[query.length - 3] == AAAA) {
            byte[] address = InetAddress.getByName("2001:db8::1").getAddress();
            return name.toString().equals("one.test.") ? reply(query, 0, record(QUESTION, AAAA, address)) : reply(query, 0);
        }
        return switch (name.toString()) {
            case "one.test." -> reply(query, 0, host(1), host(1));
            case "alias.test." -> reply(query, 0, record(QUESTION, CNAME, labels("one.test")),
                    record(labels("one.test"), A, new byte[] {(byte) 192, 0, 2, 1}));
            case "big.test." -> overTcp ? reply(query, 0, host(2), host(3)) : reply(query, TRUNCATED, host(99));
            case "flaky.test." -> (flaked = !flaked) ? reply(query, SERVER_FAILURE) : reply(query, 0, host(4));
            case "deep.two.test." -> reply(query, 0, host(5));
            case "cut.test." -> reply(query, 0, record(QUESTION, A, new byte[3]), host(6), Arrays.copyOf(host(99), 14));
            case "1.2.0.192.in-addr.arpa." -> reply(query, 0, record(QUESTION, PTR, new byte[] {3, 'o', 'n', 'e', 4, 't', 'e', 's', 't', 0}));
            case "8.2.0.192.in-addr.arpa." -> reply(query, 0, record(QUESTION, PTR, new byte[] {(byte) 0xc0, (byte) (query.length + 12)}));
            default -> reply(query, NO_SUCH_NAME);
        };
    }

    /** Before each true reply comes one with the wrong identifier. */
    static void serve(DatagramSocket udp, ServerSocket tcp) {
        try {
            while (true) {
                DatagramPacket packet = new DatagramPacket(new byte[512], 512);
                udp.receive(packet);
                byte[] query = Arrays.copyOf(packet.getData(), packet.getLength());
                byte[] stale = reply(query, 0, host(99)), answer = answer(query, false);
                stale[0]++;
                for (byte[] data : List.of(stale, new byte[1], answer)) udp.send(new DatagramPacket(data, data.length, packet.getSocketAddress()));
                if ((answer[2] << 8 & TRUNCATED) != 0) {
                    try (Socket client = tcp.accept()) {
                        DataInputStream in = new DataInputStream(client.getInputStream());
                        answer = answer(in.readNBytes(in.readShort()), true);
                        new DataOutputStream(client.getOutputStream()).writeShort(answer.length);
                        client.getOutputStream().write(answer);
                    }
                }
            }
        } catch (IOException closed) {
            return;
        }
    }

    public static void main(String[] args) throws Exception {
        boolean isReference = System.getProperty("reference") != null;
        Path settings = Path.of(System.getProperty("java.io.tmpdir"), "names" + System.nanoTime());
        System.setProperty(isReference ? "jdk.net.hosts.file" : "cortado.resolv.conf", settings.toString());
        InetAddress local = InetAddress.getLoopbackAddress();
        try (ServerSocket tcp = new ServerSocket(0, 1, local); DatagramSocket udp = new DatagramSocket(tcp.getLocalPort(), local)) {
            new Thread(() -> serve(udp, tcp)).start();
            Files.writeString(settings, isReference ? HOSTS
                    : "# comment\nnameserver nonsense\nnameserver [127.0.0.1]:" + tcp.getLocalPort() + "\nsearch none\ttest.\noptions timeout:30");
            boolean hasIpv6 = NetworkInterface.getByInetAddress(InetAddress.getByName("::1")) != null;
            for (String name : List.of("one.test", "one.test.", "one", "ONE.Test", "alias.test", "big.test", "flaky.test",
                    "deep.two", "cut.test", "missing.test", "missing.test", "one.", "a..test", "x".repeat(64))) {
                try {
                    List<InetAddress> all = new ArrayList<>(List.of(InetAddress.getAllByName(name)));
                    // The JVM's file gives these even on a machine that cannot use them.
                    all.removeIf(address -> address instanceof Inet6Address && !hasIpv6);
                    System.out.println(all);
                } catch (UnknownHostException e) {
                    System.out.println(name + " is unknown");
                }
            }
            for (String literal : List.of("192.0.2.1", "192.0.2.8", "192.0.2.9")) {
                System.out.println(InetAddress.getByName(literal).getCanonicalHostName());
            }
        } finally {
            Files.delete(settings);
        }
    }
}
