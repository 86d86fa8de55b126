package java.lang;

public class Thread implements Runnable {
    public static final int MIN_PRIORITY = 1, NORM_PRIORITY = 5, MAX_PRIORITY = 10;

    public enum State { NEW, RUNNABLE, BLOCKED, WAITING, TIMED_WAITING, TERMINATED }

    public interface UncaughtExceptionHandler {
        void uncaughtException(Thread thread, Throwable thrown);
    }

    private static long made;
    private static int unnamed;
    private static volatile UncaughtExceptionHandler defaultHandler;

    /** Set by the VM, and not zero while the thread is alive. */
    private volatile long eetop;
    /** Set by the VM, in the bits of a JVM TI thread state. */
    private volatile int threadStatus;
    private volatile boolean interrupted;
    private volatile String name;
    private boolean daemon;
    private int priority;
    private final long stackSize;
    private final long tid;
    private Runnable target;
    private volatile UncaughtExceptionHandler handler;

    public Thread() { this(null, null, nextName(), 0); }
    public Thread(String name) { this(null, null, name, 0); }
    public Thread(Runnable target) { this(null, target, nextName(), 0); }
    public Thread(Runnable target, String name) { this(null, target, name, 0); }

    public Thread(ThreadGroup group, Runnable target, String name, long stackSize) {
        setName(name);
        Thread parent = currentThread();
        daemon = parent.daemon;
        // The main thread runs its own constructor.
        priority = parent == this ? NORM_PRIORITY : parent.priority;
        this.target = target;
        this.stackSize = stackSize;
        tid = nextId();
    }

    private static synchronized long nextId() { return ++made; }
    private static synchronized String nextName() { return "Thread-" + unnamed++; }

    static long roundUp(long millis, int nanos) {
        if (millis < 0) throw new IllegalArgumentException("timeout value is negative");
        if (nanos < 0 || nanos > 999_999) throw new IllegalArgumentException("nanosecond timeout value out of range");
        return nanos > 0 && millis < Long.MAX_VALUE ? millis + 1 : millis;
    }

    public static native Thread currentThread();
    public static native void yield();
    public static native void sleep(long millis) throws InterruptedException;
    public static native boolean holdsLock(Object object);
    private native void start0();
    private native void interrupt0();

    public static void sleep(long millis, int nanos) throws InterruptedException { sleep(roundUp(millis, nanos)); }
    public static void onSpinWait() { Thread.yield(); }

    public synchronized void start() {
        if (threadStatus != 0) throw new IllegalThreadStateException();
        start0();
    }

    public void run() {
        if (target != null) target.run();
    }

    /** The VM calls this when run has ended by an exception. */
    private void dispatchUncaughtException(Throwable thrown) {
        UncaughtExceptionHandler chosen = handler != null ? handler : defaultHandler;
        if (chosen != null) {
            chosen.uncaughtException(this, thrown);
            return;
        }
        synchronized (System.err) {
            System.err.print("Exception in thread \"" + name + "\" ");
            thrown.printStackTrace(System.err);
        }
    }

    /** The VM calls this last of all. */
    private void exit() {
        target = null;
        handler = null;
    }

    public final void join() throws InterruptedException { join(0); }

    /** The VM notifies a thread's own monitor when the thread ends. */
    public final synchronized void join(long millis) throws InterruptedException {
        long left = roundUp(millis, 0), start = millis == 0 ? 0 : System.nanoTime();
        while (isAlive()) {
            wait(left);
            if (millis != 0 && (left = millis - (System.nanoTime() - start) / 1_000_000) <= 0) return;
        }
    }

    public void interrupt() {
        interrupted = true;
        interrupt0();
    }

    public static boolean interrupted() {
        Thread current = currentThread();
        if (!current.interrupted) return false;
        current.interrupted = false;
        return true;
    }

    public State getState() {
        int status = threadStatus;
        if ((status & 0x4) != 0) return State.RUNNABLE;
        if ((status & 0x400) != 0) return State.BLOCKED;
        if ((status & 0x10) != 0) return State.WAITING;
        if ((status & 0x20) != 0) return State.TIMED_WAITING;
        return status == 0 ? State.NEW : State.TERMINATED;
    }

    public final void setDaemon(boolean daemon) {
        if (isAlive()) throw new IllegalThreadStateException();
        this.daemon = daemon;
    }

    public final void setPriority(int priority) {
        if (priority < MIN_PRIORITY || priority > MAX_PRIORITY) throw new IllegalArgumentException();
        this.priority = priority;
    }

    public final void setName(String name) {
        if (name == null) throw new NullPointerException("name cannot be null");
        this.name = name;
    }

    public StackTraceElement[] getStackTrace() {
        if (this != currentThread()) throw System.needsJdk("the stack of another thread");
        return new Throwable().getStackTrace();
    }

    public static void setDefaultUncaughtExceptionHandler(UncaughtExceptionHandler handler) {
        defaultHandler = handler;
    }

    public static UncaughtExceptionHandler getDefaultUncaughtExceptionHandler() { return defaultHandler; }
    public void setUncaughtExceptionHandler(UncaughtExceptionHandler handler) { this.handler = handler; }
    public final boolean isAlive() { return eetop != 0; }
    public boolean isInterrupted() { return interrupted; }
    public final boolean isDaemon() { return daemon; }
    public final int getPriority() { return priority; }
    public final String getName() { return name; }
    public long getId() { return tid; }
    public String toString() { return "Thread[" + name + "," + priority + (threadStatus == 2 ? ",]" : ",main]"); }
    protected Object clone() throws CloneNotSupportedException { throw new CloneNotSupportedException(); }
}
