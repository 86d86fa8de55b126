package conform;

import java.lang.ref.Reference;

/** What the cases above the core tier share. A wait that never ends is left to the runner's timeout. */
public class Aid {
    /** Collects until the reference is cleared, and says whether it was. */
    public static boolean clears(Reference<?> reference) throws InterruptedException {
        for (int i = 0; i < 20; i++) {
            System.gc();
            if (reference.refersTo(null)) return true;
            Thread.sleep(10);
        }
        return false;
    }

    /** Returns once the thread is in that state. */
    public static void await(Thread thread, Thread.State state) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    /** Runs the task on so many threads at once, and waits for them all. */
    public static void race(int count, Runnable task) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int i = 0; i < count; i++) threads[i] = new Thread(task);
        for (Thread thread : threads) thread.start();
        for (Thread thread : threads) thread.join();
    }
}
