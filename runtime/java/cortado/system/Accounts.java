package cortado.system;

import static cortado.runtime.Address.zero;

import cortado.runtime.Linux;

/** The names and numbers of users or of groups. */
public final class Accounts {
    public static final Accounts USERS = new Accounts("/etc/passwd");
    public static final Accounts GROUPS = new Accounts("/etc/group");

    private final String path;

    private Accounts(String path) {
        this.path = path;
    }

    public static int currentUser() {
        return Linux.call(SystemCall.GETUID, zero(), zero(), zero()).toInt();
    }

    /** Null if there is no such account. */
    public String nameOf(int number) {
        return field(number, 0);
    }

    /** Null if there is no such user. */
    public static String homeOf(int user) {
        return USERS.field(user, 3);
    }

    /** -1 if there is no such account. */
    public int numberOf(String name) {
        for (Table table = new Table(path, ':'); table.nextLine(); ) {
            if (table.next().equals(name)) {
                return (int) table.numberAfter(1);
            }
        }
        return -1;
    }

    /** The name if {@code pastNumber} is 0, and otherwise the field that is so far past the number. */
    private String field(int number, int pastNumber) {
        for (Table table = new Table(path, ':'); table.nextLine(); ) {
            String name = table.next();
            if (table.numberAfter(1) == (number & 0xffffffffL)) {
                return pastNumber == 0 ? name : table.textAfter(pastNumber - 1);
            }
        }
        return null;
    }
}
