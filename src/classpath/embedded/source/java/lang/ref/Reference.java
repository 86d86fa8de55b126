package java.lang.ref;

public abstract class Reference<T> {
    /** Held while the pending list is worked off, so that whoever takes it next finds that work done. */
    private static final Object PENDING = new Object();
    private static volatile boolean handlerStarted;

    /** The collector does not trace this. */
    private T referent;
    /** The collector chains what it has cleared through this, as the pending list. */
    private Reference<?> discovered;
    /** The chain of a queue. */
    Reference<?> next;
    /** Null if there is none, and once the reference has been enqueued. */
    volatile ReferenceQueue<? super T> queue;

    Reference(T referent, ReferenceQueue<? super T> queue) {
        this.referent = referent;
        this.queue = queue;
        // The pending list is a root: until there is a handler, nothing else would let go of it.
        if (!handlerStarted && hasReferencePendingList()) processPending();
    }

    private static native Reference<?> getAndClearReferencePendingList();
    private static native boolean hasReferencePendingList();
    private static native void waitForReferencePendingList();
    private native boolean refersTo0(Object object);
    private native void clear0();

    private static final class ReferenceHandler extends Thread {
        ReferenceHandler() {
            super("Reference Handler");
            setDaemon(true);
        }

        public void run() {
            while (true) {
                waitForReferencePendingList();
                processPending();
            }
        }
    }

    /** Most programs have no queue, and never pay for this thread. */
    static synchronized void startHandler() {
        if (handlerStarted) return;
        new ReferenceHandler().start();
        handlerStarted = true;
    }

    static void processPending() {
        synchronized (PENDING) {
            for (Reference<?> rest = getAndClearReferencePendingList(); rest != null; ) {
                Reference<?> first = rest;
                rest = first.discovered;
                first.discovered = null;
                first.deliver();
            }
        }
    }

    /** Tells whoever waits that the referent is gone. */
    boolean deliver() {
        ReferenceQueue<? super T> target = queue;
        return target != null && target.add(this);
    }

    public T get() { return referent; }
    public final boolean refersTo(T object) { return refersTo0(object); }
    public void clear() { clear0(); }

    public boolean enqueue() {
        clear0();
        return deliver();
    }

    /** To be an argument is to be reachable. */
    public static void reachabilityFence(Object object) {}

    protected Object clone() throws CloneNotSupportedException { throw new CloneNotSupportedException(); }
}
