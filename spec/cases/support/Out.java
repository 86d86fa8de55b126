package conform;

/** All that a case of the core tier calls. A JVM with no System.out can put a class of its own in this one's place. */
public class Out {
    /** Garbage goes through here, so that no compiler can leave it unmade. */
    public static volatile Object sink;

    public static void print(String text) { System.out.println(text); }
    public static void print(boolean value) { System.out.println(value); }
    public static void print(int value) { System.out.println(value); }
    public static void print(long value) { System.out.println(value); }
    public static void print(Class<?> type) { print(type.getName()); }
    public static void print(Throwable thrown) { print(thrown.getClass()); }

    /** Makes about so many MiB of garbage. More than the heap holds forces a collection, on any JVM. */
    public static void churn(int mebibytes) {
        for (int i = 0; i < mebibytes * 256; i++) {
            long[] garbage = new long[510];
            garbage[i % 510] = -1;
            sink = garbage;
        }
        sink = null;
    }

    /** Fills the heap until OutOfMemoryError, and lets go of it all. */
    public static void exhaust() {
        try {
            while (true) sink = new Object[] {sink, new long[4096]};
        } catch (OutOfMemoryError e) {
            sink = null;
        }
    }
}
