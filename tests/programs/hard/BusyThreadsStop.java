// A collection, a stack trace and the exit all get past threads that loop without calls, or recurse without loops.
public class BusyThreadsStop {
    static volatile int started;

    static long fibonacci(int n) {
        return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
    }

    static void spin() {
        started++;
        for (long i = 0; ; i++) {}
    }

    public static void main(String[] args) throws Exception {
        Thread loop = new Thread(BusyThreadsStop::spin), recursion = new Thread(() -> fibonacci(90));
        for (Thread thread : new Thread[] {loop, recursion}) {
            thread.setDaemon(true);
            thread.start();
        }
        while (started == 0 || recursion.getStackTrace().length < 5) Thread.sleep(1);
        System.gc();
        System.out.println(loop.getStackTrace()[0].getMethodName() + " " + recursion.getStackTrace()[0].getMethodName());
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
    }
}
