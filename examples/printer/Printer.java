import cortado.modules.Modules;

/** Gives one job to each feature. A feature that is a module has RAM only during its turn. */
public class Printer {
    private static final String[] FEATURES = {
        "Barcode", "Booklet", "Checksum", "Duplex", "Gamma", "Glyphs", "Halftone", "Ledger", "PackBits", "Spooler",
    };

    public static void main(String[] args) {
        byte[] job = new byte[96];
        for (int i = 0; i < job.length; i++) {
            job[i] = (byte) (i / 6 * 17);
        }
        for (String name : FEATURES) {
            try {
                System.out.println(name + ": " + process(name, job));
            } catch (ReflectiveOperationException | LinkageError failure) {
                System.out.println(name + " is not available: " + failure.getMessage());
            }
            int bytes = Modules.ramBytes(name);
            if (bytes > 0 && Modules.release(name)) {
                System.out.println("  gave back " + bytes + " bytes");
            }
        }
    }

    private static String process(String name, byte[] job) throws ReflectiveOperationException {
        return ((Feature) Class.forName(name).getConstructor().newInstance()).process(job);
    }
}
