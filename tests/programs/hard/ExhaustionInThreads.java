// options: -Xmx24m
// Several threads fill the heap at once with small objects, and all recover.
import java.util.concurrent.CyclicBarrier;

public class ExhaustionInThreads {
    record Link(Link next, long a, long b) {}

    static volatile boolean full;

    static void fill() {
        try {
            for (Link chain = null; !full; ) chain = new Link(chain, 1, 2);
        } catch (OutOfMemoryError e) {
            full = true;
        }
    }

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 2; round++) {
            full = false;
            CyclicBarrier start = new CyclicBarrier(4);
            Thread[] threads = new Thread[4];
            for (int t = 0; t < threads.length; t++) {
                (threads[t] = new Thread(() -> {
                    try {
                        start.await();
                    } catch (Exception | OutOfMemoryError e) {
                        full = true;
                    }
                    fill();
                })).start();
            }
            for (Thread thread : threads) thread.join();
            System.out.println("full " + full + ", then room for " + new byte[8 << 20].length);
        }
    }
}
