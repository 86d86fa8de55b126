// A notified thread is blocked until the monitor is free. A null inside a hidden frame is not blamed on its caller.
import java.util.function.Function;

public class NotifiedAndHidden {
    public static void main(String[] args) throws Exception {
        Object lock = new Object();
        Thread waiter = new Thread(() -> {
            synchronized (lock) {
                try {
                    lock.wait();
                } catch (InterruptedException e) {
                    throw new AssertionError(e);
                }
            }
        });
        waiter.start();
        while (waiter.getState() != Thread.State.WAITING) Thread.sleep(1);
        synchronized (lock) {
            System.gc();
            lock.notify();
            System.out.println(waiter.getState());
        }
        waiter.join();

        Function<String, Integer> length = String::length;
        try {
            length.apply(null);
        } catch (NullPointerException e) {
            System.out.println(e.getMessage());
        }
    }
}
