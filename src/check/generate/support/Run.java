import java.lang.ref.WeakReference;

/** What every generated Main extends: one thread's checksum, and the objects that it keeps alive. */
public abstract class Run implements Runnable {
    /** The checksum of a graph stops at this many objects, and at this many elements of an array. */
    private static final int OBJECTS = 40, ELEMENTS = 8;

    /** Whether jvmem compares heaps at the checkpoints. No other JVM is asked to. */
    private static boolean watched;

    /** By opcode, in a probed program. */
    private static byte[] executed;

    long sum;
    private final Object[] kept = new Object[8];
    private int turn;

    private Object hashed, hashedFirst;
    private int hash, hashFirst;
    private WeakReference<int[]> dying;

    private Object[] met;
    private int count;

    private Run parent;
    private Run[] workers;
    private Thread[] threads;
    private long total;
    private Object[] shared;

    abstract void body();
    abstract void work();
    abstract void fields(Object object);
    abstract void statics();
    abstract Run another();

    final void launch(String[] arguments) {
        watched = arguments.length > 0;
        if (watched) jvmem.Show.areas("start", "");
        try {
            body();
        } catch (Throwable thrown) {
            System.out.println(thrown.getClass().getName());
        }
        checkpoint(true);
        if (executed != null) System.out.println("opcodes ".concat(new String(digits())));
    }

    /** The main thread is here first, in the main method. */
    static void reached(int opcode) {
        if (executed == null) executed = new byte[202];
        executed[opcode] = 1;
    }

    private static char[] digits() {
        char[] digits = new char[executed.length];
        for (int i = 0; i < digits.length; i++) digits[i] = (char) ('0' + executed[i]);
        return digits;
    }

    static void mix(long value, Run run) { run.sum = (run.sum ^ run.sum >>> 29) * 0x9E3779B97F4A7C15L + value + 1; }
    static void mix(int value, Run run) { mix((long) value, run); }
    static void mix(float value, Run run) { mix((double) value, run); }
    static void mix(double value, Run run) { mix(value != value ? -1 : Double.doubleToRawLongBits(value), run); }

    static void keep(Object object, Run run) { run.kept[run.turn++ & 7] = object; }
    final Object recall(int age) { return kept[turn - 1 - age & 7]; }

    /** Only the class counts: messages differ between JVMs. */
    static void caught(Throwable thrown, Run run) {
        String name = thrown.getClass().getName();
        // So that a handler does not hide a class that fails to verify, or a heap that is full.
        if (thrown instanceof Error && thrown.getClass() != Error.class) System.out.println(name);
        mix(name.hashCode(), run);
    }

    /** Whether any object may be stored in it. */
    static boolean isPlainArray(Object object) { return object != null && object.getClass() == Object[].class; }

    /** Makes garbage that is not zero, after checking that it was. */
    final void churn(int arrays) {
        for (int i = 0; i < arrays; i++) {
            long[] garbage = new long[32 + i];
            for (int j = i & 3; j < garbage.length; j += 11) {
                sum += garbage[j];
                garbage[j] = -1;
            }
        }
    }

    /** The value of a hash may differ between runs, but it may not change. */
    static void hash(Object object, Run run) {
        run.checkHashes();
        run.hashed = object;
        run.hash = System.identityHashCode(object);
        if (run.hashedFirst == null) {
            run.hashedFirst = object;
            run.hashFirst = run.hash;
        }
    }

    private void checkHashes() {
        sum += System.identityHashCode(hashed) - hash;
        sum += System.identityHashCode(hashedFirst) - hashFirst;
    }

    /** A referent that nothing else holds is gone or whole. */
    final void abandon() {
        int[] referent = dying == null ? null : dying.get();
        if (referent != null) sum += referent[0] - 42;
        dying = new WeakReference<int[]>(new int[] {42});
    }

    /** The depth may differ, so nothing is made of it. */
    final void overflow() {
        try {
            descend(kept, 0);
        } catch (StackOverflowError expected) {
            sum++;
        }
    }

    private static long descend(Object object, long depth) { return descend(object, depth + 1) + 1; }

    final void fork(int number) {
        workers = new Run[number];
        threads = new Thread[number];
        for (int i = 0; i < number; i++) {
            workers[i] = another();
            workers[i].parent = this;
            workers[i].sum = i;
            threads[i] = new Thread(workers[i], "worker");
            threads[i].start();
        }
    }

    /** Workers share only what they add up under a lock, so the order does not show. */
    public final void run() {
        for (int round = 0; round < 2; round++) {
            work();
            checkHashes();
            synchronized (parent) {
                long total = parent.total;
                parent.shared = new Object[] {parent.shared};
                Thread.yield();
                parent.total = total + sum;
            }
        }
    }

    final void join() throws InterruptedException {
        for (int i = 0; i < threads.length; i++) {
            threads[i].join();
            mix(workers[i].sum, this);
            keep(workers[i].kept, this);
        }
        mix(total, this);
        keep(shared, this);
    }

    /** Prints the checksum of the results so far, and of the graph that is kept. */
    final void checkpoint(boolean last) {
        if (watched) jvmem.Show.areas(threads == null ? "alone" : "threads", "", kept);
        checkHashes();
        met = new Object[OBJECTS];
        count = 0;
        mix(kept, this);
        if (last) statics();
        for (int i = 0; i < count; i++) contents(met[i]);
        met = null;
        System.out.println(sum);
    }

    /** Objects are numbered as they are met, which shows sharing and cycles but no address. */
    static void mix(Object object, Run run) {
        int number = -1;
        if (object != null) {
            Object[] met = run.met;
            int count = run.count;
            for (number = 0; number < count && met[number] != object; ) number++;
            if (number == count && count < OBJECTS) met[run.count++] = object;
        }
        run.sum = run.sum * 31 + number;
    }

    private int sample(int length) {
        sum += length;
        return length < ELEMENTS ? length : ELEMENTS;
    }

    private void contents(Object o) {
        if (o instanceof Object[]) {
            for (int i = sample(((Object[]) o).length); i-- > 0; ) mix(((Object[]) o)[i], this);
        } else if (o instanceof int[]) {
            for (int i = sample(((int[]) o).length); i-- > 0; ) sum = sum * 31 + ((int[]) o)[i];
        } else if (o instanceof long[]) {
            for (int i = sample(((long[]) o).length); i-- > 0; ) sum = sum * 31 + ((long[]) o)[i];
        } else if (o instanceof byte[]) {
            for (int i = sample(((byte[]) o).length); i-- > 0; ) sum = sum * 31 + ((byte[]) o)[i];
        } else if (o instanceof char[]) {
            for (int i = sample(((char[]) o).length); i-- > 0; ) sum = sum * 31 + ((char[]) o)[i];
        } else if (o instanceof short[]) {
            for (int i = sample(((short[]) o).length); i-- > 0; ) sum = sum * 31 + ((short[]) o)[i];
        } else if (o instanceof boolean[]) {
            for (int i = sample(((boolean[]) o).length); i-- > 0; ) sum = sum * 31 + (((boolean[]) o)[i] ? 1 : 0);
        } else if (o instanceof float[]) {
            for (int i = sample(((float[]) o).length); i-- > 0; ) mix(((float[]) o)[i], this);
        } else if (o instanceof double[]) {
            for (int i = sample(((double[]) o).length); i-- > 0; ) mix(((double[]) o)[i], this);
        } else if (o instanceof String) {
            mix(o.hashCode(), this);
        } else {
            fields(o);
        }
    }
}
