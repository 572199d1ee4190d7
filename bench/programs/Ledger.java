// The JDK's collections: payments in a list are summed in a map with boxed keys, and the accounts are sorted.
// scale: native=1500 small=12
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

public class Ledger {
    static final int PAYMENTS = 5000, ACCOUNTS = 700;
    static int seed = 0x1ED6E2;

    static int random(int bound) {
        seed = seed * 1664525 + 1013904223;
        return (seed >>> 8) % bound;
    }

    record Payment(int from, int to, int amount) {}

    static class Account {
        final int number;
        int balance;

        Account(int number) { this.number = number; }
    }

    static Account find(Map<Integer, Account> accounts, int number) {
        Account account = accounts.get(number);
        if (account == null) accounts.put(number, account = new Account(number));
        return account;
    }

    static int settle(List<Payment> payments) {
        Map<Integer, Account> accounts = new HashMap<>();
        for (Payment payment : payments) {
            find(accounts, payment.from).balance -= payment.amount;
            find(accounts, payment.to).balance += payment.amount;
        }
        List<Account> ranking = new ArrayList<>(accounts.values());
        ranking.sort((a, b) -> a.balance != b.balance ? a.balance - b.balance : a.number - b.number);
        int checksum = 0;
        for (Account account : ranking) checksum = checksum * 31 + account.number;
        return checksum;
    }

    public static void main(String[] args) {
        int rounds = Integer.parseInt(args[0]);
        int checksum = 0;
        for (int round = 0; round < rounds; round++) {
            List<Payment> payments = new ArrayList<>();
            for (int i = 0; i < PAYMENTS; i++) {
                payments.add(new Payment(random(ACCOUNTS) * 1009, random(ACCOUNTS) * 1009, random(1000)));
            }
            checksum = checksum * 31 + settle(payments);
        }
        System.out.println(checksum);
    }
}
