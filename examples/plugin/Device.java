import java.io.IOException;

/** Firmware that filters readings. It takes a better filter over its serial port, as a class file after its length. */
public class Device extends ClassLoader {
    private static final int[] READINGS = {20, 22, 21, 95, 23, 24, 22, 25};

    public static class Filter {
        /** The class that arrives sets this as it is initialised. */
        public static Filter current = new Filter();

        public int apply(int reading) {
            return reading;
        }
    }

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        report();
        Device loader = new Device();
        byte[] file = receive();
        Class.forName(loader.defineClass(null, file, 0, file.length).getName(), true, loader);
        report();
    }

    /** The length is a line of decimal digits. */
    private static byte[] receive() throws IOException {
        int length = 0;
        for (int digit; (digit = System.in.read()) >= '0'; ) {
            length = 10 * length + digit - '0';
        }
        byte[] file = new byte[length];
        System.in.readNBytes(file, 0, length);
        return file;
    }

    private static void report() {
        for (int reading : READINGS) {
            System.out.print(' ');
            System.out.print(Filter.current.apply(reading));
        }
        System.out.println();
    }
}
