package java.lang;

public class Runtime {
    private static final Runtime INSTANCE = new Runtime();

    private Runtime() {}

    public static Runtime getRuntime() { return INSTANCE; }

    public native void gc();
    public native long maxMemory();
    public native long totalMemory();
    public native long freeMemory();
    public native int availableProcessors();

    public void addShutdownHook(Thread hook) { Shutdown.add(hook); }
    public void exit(int status) { Shutdown.exit(status); }
    public void halt(int status) { Shutdown.halt0(status); }
}
