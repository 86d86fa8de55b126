// Two threads take two monitors in opposite orders.
import java.util.concurrent.CyclicBarrier;

public class Deadlock {
    static final CyclicBarrier bothHoldOne = new CyclicBarrier(2);

    static void take(Object first, Object second) {
        synchronized (first) {
            try {
                bothHoldOne.await();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
            synchronized (second) {
                System.out.println("unreachable");
            }
        }
    }

    public static void main(String[] args) {
        Object a = new Object(), b = new Object();
        new Thread(() -> take(a, b), "left").start();
        new Thread(() -> take(b, a), "right").start();
    }
}
