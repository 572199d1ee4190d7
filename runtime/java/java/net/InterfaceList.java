package java.net;

import cortado.runtime.Address;
import cortado.system.CStrings;
import cortado.system.Interfaces;
import cortado.system.InternetSockets;
import cortado.system.Table;

/** Finds the interfaces that have addresses. As on the JVM, what the kernel lists last comes first. */
final class InterfaceList implements Interfaces.Visitor {
    private NetworkInterface[] found = {};

    private InterfaceList() {}

    static NetworkInterface[] read() throws SocketException {
        InterfaceList list = new InterfaceList();
        Interfaces.forEachIpv4Address(list);
        if (InternetSockets.hasIpv6()) {
            for (Table table = new Table(Interfaces.IPV6_ADDRESSES, Table.BLANKS); table.nextLine(); ) {
                byte[] address = hexadecimal(table.next());
                int prefix = hexadecimal(table.textAfter(1))[0] & 0xff;
                list.named(table.textAfter(2)).addScoped(address, prefix);
            }
        }
        return list.found;
    }

    /** An alias such as "eth0:1" is a child of its interface, and both have its address. */
    @Override
    public void visit(String name, byte[] address) throws SocketException {
        InetAddress host = new Inet4Address(null, address);
        Address room = Address.onStack(Interfaces.REQUEST_ROOM);
        Address mask = Interfaces.ask(Interfaces.SIOCGIFNETMASK, name, address, room);
        int prefix = Integer.bitCount(mask.loadInt(InternetSockets.IPV4_HOST));
        Inet4Address broadcast = null;
        if ((Interfaces.number(Interfaces.SIOCGIFFLAGS, name) & Interfaces.IFF_BROADCAST) != 0) {
            Address answer = Interfaces.ask(Interfaces.SIOCGIFBRDADDR, name, address, room);
            broadcast = new Inet4Address(null, CStrings.read(answer.plus(InternetSockets.IPV4_HOST), 4));
        }
        int colon = name.indexOf(':');
        NetworkInterfacePatch owner = named(colon < 0 ? name : name.substring(0, colon));
        owner.add(host, prefix, broadcast);
        if (colon >= 0) {
            owner.child(name).add(host, prefix, broadcast);
        }
    }

    private NetworkInterfacePatch named(String name) throws SocketException {
        found = NetworkInterfacePatch.including(found, name);
        return (NetworkInterfacePatch) (Object) NetworkInterfacePatch.find(found, name);
    }

    private static byte[] hexadecimal(String digits) {
        byte[] bytes = new byte[digits.length() / 2];
        for (int i = 0; i < 2 * bytes.length; i++) {
            char digit = digits.charAt(i);
            bytes[i / 2] = (byte) (bytes[i / 2] << 4 | (digit <= '9' ? digit - '0' : digit - 'a' + 10));
        }
        return bytes;
    }
}
