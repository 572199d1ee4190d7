import java.util.TreeMap;

/** Charges each department for its share of a job. The base has no {@link TreeMap}, so the module carries one. */
public class Ledger implements Feature {
    private static final String[] DEPARTMENTS = {"sales", "legal", "design"};
    private static final TreeMap<String, int[]> CHARGES = new TreeMap<>();

    @Override
    public String process(byte[] job) {
        for (int i = 0; i < job.length; i++) {
            CHARGES.computeIfAbsent(DEPARTMENTS[i % DEPARTMENTS.length], name -> new int[1])[0] += job[i] & 0xff;
        }
        return CHARGES.firstKey() + " owes " + CHARGES.get(CHARGES.firstKey())[0];
    }
}
