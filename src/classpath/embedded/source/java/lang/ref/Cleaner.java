package java.lang.ref;

import java.util.Objects;

/** All cleaners share one thread. */
public final class Cleaner {
    public interface Cleanable {
        void clean();
    }

    private static ReferenceQueue<Object> queue;

    private Cleaner() {}

    public static synchronized Cleaner create() {
        if (queue == null) {
            queue = new ReferenceQueue<>();
            new Worker().start();
        }
        return new Cleaner();
    }

    public Cleanable register(Object object, Runnable action) {
        return new Cleanup(Objects.requireNonNull(object, "obj"), queue, Objects.requireNonNull(action, "action"));
    }

    private static final class Worker extends Thread {
        Worker() {
            super("Cleaner-0");
            setDaemon(true);
        }

        public void run() {
            while (true) {
                try {
                    ((Cleanable) queue.remove()).clean();
                } catch (Throwable e) {
                    // One action's failure must not stop the others.
                }
            }
        }
    }
}
