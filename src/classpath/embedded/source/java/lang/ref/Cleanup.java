package java.lang.ref;

/** An action that runs at most once. Not in the JDK: it is public only so that direct buffers can use it. */
public final class Cleanup extends PhantomReference<Object> implements Cleaner.Cleanable {
    /** A reference that is itself unreachable is never enqueued, so all are kept in a list until they have run. */
    private static Cleanup newest;

    private Cleanup newer, older;
    private Runnable action;

    Cleanup(Object object, ReferenceQueue<Object> queue, Runnable action) {
        super(object, queue);
        this.action = action;
        synchronized (Cleanup.class) {
            older = newest;
            if (older != null) older.newer = this;
            newest = this;
        }
        reachabilityFence(object);
    }

    /** Registers an action that never blocks or fails, to be run by whoever works off the pending list. */
    public static Cleanup prompt(Object object, Runnable action) {
        startHandler();
        return new Cleanup(object, null, action);
    }

    /** Returns once every prompt action whose object has been collected has run. */
    public static void runPrompt() { processPending(); }

    boolean deliver() {
        if (queue != null) return super.deliver();
        clean();
        return false;
    }

    public void clean() {
        Runnable once;
        synchronized (Cleanup.class) {
            once = action;
            if (once == null) return;
            action = null;
            if (older != null) older.newer = newer;
            if (newer != null) newer.older = older;
            else newest = older;
            newer = older = null;
        }
        clear();
        once.run();
    }
}
