// options: -Xmx32m
// Objects are hashed, locked, waited on and moved at the same time. Blocked threads are their only roots.
public class HashedLockedMoved {
    static class Account {
        int balance, turns;
    }

    static Object garbage;

    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[6];
        int[] results = new int[threads.length];
        Account[] shared = {new Account()};
        for (int t = 0; t < threads.length; t++) {
            int id = t;
            Account account = shared[0];
            (threads[t] = new Thread(() -> {
                int[] own = {id * 1000};
                int hash = account.hashCode();
                for (int round = 0; round < 200; round++) {
                    synchronized (account) {
                        synchronized (account) {
                            try {
                                while (account.turns % threads.length != id) account.wait();
                            } catch (InterruptedException e) {
                                throw new AssertionError(e);
                            }
                        }
                        garbage = new byte[50_000];
                        if (round % 50 == id) System.gc();
                        if (account.hashCode() == hash) own[0]++;
                        account.turns++;
                        account.notifyAll();
                    }
                }
                for (int i = 0; i < 20_000; i++) {
                    synchronized (account) {
                        account.balance++;
                    }
                }
                results[id] = own[0];
            })).start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(java.util.Arrays.toString(results) + " " + shared[0].turns + " " + shared[0].balance);
    }
}
