package java.lang;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;

public final class System {
    public static final PrintStream out = new PrintStream(new FileOutputStream(FileDescriptor.out));
    public static final PrintStream err = new PrintStream(new FileOutputStream(FileDescriptor.err));

    private System() {}

    /** The VM calls this once, before main. */
    static void initEmbedded(long maxDirectMemory) {
        jdk.internal.misc.DirectMemory.limit = maxDirectMemory;
        // Loaded now, because the method area may be full when the program ends.
        Class<?> needed = Shutdown.class;
    }

    static UnsupportedOperationException needsJdk(String what) {
        return new UnsupportedOperationException("the embedded class library cannot handle " + what + ": pass --jdk");
    }

    public static native void arraycopy(Object from, int fromIndex, Object to, int toIndex, int length);
    public static native int identityHashCode(Object object);
    public static native long nanoTime();
    public static native long currentTimeMillis();

    public static String lineSeparator() { return "\n"; }
    public static void gc() { Runtime.getRuntime().gc(); }
    public static void exit(int status) { Runtime.getRuntime().exit(status); }
}
