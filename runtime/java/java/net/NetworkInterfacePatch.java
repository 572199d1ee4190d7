package java.net;

import cortado.annotation.Alias;
import cortado.annotation.Patch;
import cortado.annotation.Replace;
import cortado.runtime.Address;
import cortado.system.CStrings;
import cortado.system.Interfaces;

@Patch
final class NetworkInterfacePatch {
    private static final int HARDWARE_ADDRESS_BYTES = 6;

    @Alias private String displayName;
    @Alias private InetAddress[] addrs;
    @Alias private InterfaceAddress[] bindings;
    @Alias private NetworkInterface[] childs;
    @Alias private NetworkInterface parent;
    @Alias private boolean virtual;

    /** Null if none has the name. */
    static NetworkInterface find(NetworkInterface[] interfaces, String name) {
        for (NetworkInterface candidate : interfaces) {
            if (candidate.getName().equals(name)) {
                return candidate;
            }
        }
        return null;
    }

    /** Adds an interface that has no addresses yet, unless one has the name. */
    static NetworkInterface[] including(NetworkInterface[] interfaces, String name) throws SocketException {
        if (find(interfaces, name) != null) {
            return interfaces;
        }
        int index = Interfaces.number(Interfaces.SIOCGIFINDEX, name);
        NetworkInterface added = new NetworkInterface(name, index, new InetAddress[0]);
        NetworkInterfacePatch fields = (NetworkInterfacePatch) (Object) added;
        fields.displayName = name;
        fields.bindings = new InterfaceAddress[0];
        fields.childs = new NetworkInterface[0];
        return prepend(added, interfaces, new NetworkInterface[interfaces.length + 1]);
    }

    NetworkInterfacePatch child(String name) throws SocketException {
        childs = including(childs, name);
        NetworkInterfacePatch child = (NetworkInterfacePatch) (Object) find(childs, name);
        child.parent = (NetworkInterface) (Object) this;
        child.virtual = true;
        return child;
    }

    void add(InetAddress address, int prefix, Inet4Address broadcast) {
        InterfaceAddressPatch fields = new InterfaceAddressPatch();
        InterfaceAddress binding = (InterfaceAddress) (Object) fields;
        fields.address = address;
        fields.broadcast = broadcast;
        fields.maskLength = (short) prefix;
        addrs = prepend(address, addrs, new InetAddress[addrs.length + 1]);
        bindings = prepend(binding, bindings, new InterfaceAddress[bindings.length + 1]);
    }

    /** The JDK takes the number of the scope from an address that the interface has, so it is lent one. */
    void addScoped(byte[] bytes, int prefix) {
        NetworkInterface self = (NetworkInterface) (Object) this;
        InetAddress[] others = addrs;
        addrs = new InetAddress[] {new Inet6Address(null, bytes, self.getIndex())};
        try {
            InetAddress scoped = new Inet6Address(null, bytes, self);
            addrs = others;
            add(scoped, prefix, null);
        } catch (UnknownHostException impossible) {
            throw new InternalError(impossible);
        }
    }

    @Replace
    private static void init() {}

    @Replace
    private static NetworkInterface[] getAll() throws SocketException {
        return InterfaceList.read();
    }

    @Replace
    private static NetworkInterface getByName0(String name) throws SocketException {
        int colon = name.indexOf(':');
        NetworkInterface owner = find(getAll(), colon < 0 ? name : name.substring(0, colon));
        return owner == null || colon < 0 ? owner : find(((NetworkInterfacePatch) (Object) owner).childs, name);
    }

    @Replace
    private static NetworkInterface getByIndex0(int index) throws SocketException {
        for (NetworkInterface candidate : getAll()) {
            if (candidate.getIndex() == index) {
                return candidate;
            }
        }
        return null;
    }

    @Replace
    private static NetworkInterface getByInetAddress0(InetAddress address) throws SocketException {
        for (NetworkInterface candidate : getAll()) {
            for (InetAddress own : ((NetworkInterfacePatch) (Object) candidate).addrs) {
                if (own.equals(address)) {
                    return candidate;
                }
            }
        }
        return null;
    }

    @Replace
    private static boolean boundInetAddress0(InetAddress address) throws SocketException {
        return getByInetAddress0(address) != null;
    }

    @Replace
    private static boolean isUp0(String name, int index) throws SocketException {
        return has(name, Interfaces.IFF_UP | Interfaces.IFF_RUNNING);
    }

    @Replace
    private static boolean isLoopback0(String name, int index) throws SocketException {
        return has(name, Interfaces.IFF_LOOPBACK);
    }

    @Replace
    private static boolean supportsMulticast0(String name, int index) throws SocketException {
        return has(name, Interfaces.IFF_MULTICAST);
    }

    @Replace
    private static boolean isP2P0(String name, int index) throws SocketException {
        return has(name, Interfaces.IFF_POINTOPOINT);
    }

    @Replace
    private static int getMTU0(String name, int index) throws SocketException {
        return Interfaces.number(Interfaces.SIOCGIFMTU, name);
    }

    /** Null if it is all zeros. */
    @Replace
    private static byte[] getMacAddr0(byte[] address, String name, int index) throws SocketException {
        Address answer = Interfaces.ask(Interfaces.SIOCGIFHWADDR, name, null, Address.onStack(Interfaces.REQUEST_ROOM));
        byte[] hardware = CStrings.read(answer.plus(2), HARDWARE_ADDRESS_BYTES);
        return answer.loadChar(2) == 0 && answer.loadInt(4) == 0 ? null : hardware;
    }

    private static boolean has(String name, int flags) throws SocketException {
        return (Interfaces.number(Interfaces.SIOCGIFFLAGS, name) & flags) == flags;
    }

    private static <T> T[] prepend(T first, T[] rest, T[] all) {
        all[0] = first;
        System.arraycopy(rest, 0, all, 1, rest.length);
        return all;
    }
}
