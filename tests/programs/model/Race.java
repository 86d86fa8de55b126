// Prints what only the schedule decides: lost updates, the order of turns, a hash and the clock.
public class Race {
    static int counter;

    public static void main(String[] args) throws Exception {
        StringBuffer order = new StringBuffer();
        Thread[] threads = new Thread[3];
        for (int t = 0; t < threads.length; t++) {
            int id = t;
            threads[t] = new Thread(() -> {
                for (int i = 0; i < 20_000; i++) {
                    counter++;
                    if (i % 2000 == 0) order.append(id);
                }
            });
            threads[t].start();
        }
        for (Thread thread : threads) thread.join();
        System.out.println(counter + " " + order + " " + new Object().hashCode() + " " + System.nanoTime());
    }
}
