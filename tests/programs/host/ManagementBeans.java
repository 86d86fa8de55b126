// options: -Xmx64m -XX:MaxMetaspaceSize=200m
// The management beans follow what the program does to the heap, the classes and the threads.
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

public class ManagementBeans {
    static Object kept;

    static class Later {}

    static long collections() {
        return ManagementFactory.getGarbageCollectorMXBeans().stream().mapToLong(bean -> bean.getCollectionCount()).sum();
    }

    public static void main(String[] args) throws Exception {
        memory();
        RuntimeMXBean runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println(runtime.getInputArguments().contains("-Xmx64m") + " " + (runtime.getPid() == ProcessHandle.current().pid()));
        System.out.println(runtime.getUptime() >= 0 && runtime.getStartTime() <= System.currentTimeMillis());
        ClassLoadingMXBean classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        kept = new Later[1][1];
        System.out.println("classes loaded: " + (classes.getTotalLoadedClassCount() - loaded));
        HotSpotDiagnosticMXBean options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        System.out.println(options.getVMOption("ObjectAlignmentInBytes").getValue() + " " + options.getVMOption("MaxHeapSize").getValue());
        System.out.println(ManagementFactory.getOperatingSystemMXBean().getAvailableProcessors() > 0);
        threads();
    }

    static void memory() {
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        long collections = collections();
        memory.gc();
        long before = memory.getHeapMemoryUsage().getUsed();
        kept = new byte[8 << 20];
        System.out.println("grows: " + (memory.getHeapMemoryUsage().getUsed() - before >= 7 << 20));
        kept = null;
        memory.gc();
        System.out.println("shrinks: " + (memory.getHeapMemoryUsage().getUsed() - before < 4 << 20));
        System.out.println("collections: " + (collections() - collections >= 2));
        System.out.println("limit: " + (memory.getHeapMemoryUsage().getMax() == Runtime.getRuntime().maxMemory()));
        long peak = 0;
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getType() == MemoryType.HEAP) peak += pool.getPeakUsage().getUsed();
            if (pool.getName().equals("Metaspace")) {
                System.out.println(List.of(pool.getUsage().getMax(), pool.getUsage().getUsed() > 0, List.of(pool.getMemoryManagerNames())));
            }
        }
        System.out.println("peak: " + (peak >= 8 << 20));
        System.out.println("last collection: " + ManagementFactory.getGarbageCollectorMXBeans().stream()
                .map(bean -> ((com.sun.management.GarbageCollectorMXBean) bean).getLastGcInfo())
                .anyMatch(info -> info != null && info.getDuration() >= 0 && !info.getMemoryUsageAfterGc().isEmpty()));
        BufferPoolMXBean direct = ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct")).findAny().get();
        long capacity = direct.getTotalCapacity();
        kept = ByteBuffer.allocateDirect(12_345);
        System.out.println("direct: " + (direct.getTotalCapacity() - capacity));
    }

    static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void meet(CountDownLatch both) {
        both.countDown();
        while (both.getCount() > 0) Thread.yield();
    }

    static void threads() throws Exception {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        int live = threads.getThreadCount(), daemons = threads.getDaemonThreadCount();
        System.out.println("no deadlock: " + threads.findDeadlockedThreads());
        Object monitor = new Object();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch both = new CountDownLatch(2);
        daemon("first", () -> { synchronized (monitor) { meet(both); lock.lock(); } });
        daemon("second", () -> { lock.lock(); meet(both); synchronized (monitor) { lock.unlock(); } });
        long[] stuck;
        while ((stuck = threads.findDeadlockedThreads()) == null) Thread.sleep(10);
        System.out.println(List.of(threads.getThreadCount() - live, threads.getDaemonThreadCount() - daemons, threads.getPeakThreadCount() >= live + 2));
        Arrays.sort(stuck);
        for (ThreadInfo info : threads.getThreadInfo(stuck, true, true)) {
            System.out.println(List.of(info.getThreadName(), info.getThreadState(), info.getLockInfo().getClassName(),
                    info.getLockOwnerName(), info.getLockedMonitors().length, info.getLockedSynchronizers().length));
        }
        System.out.println("monitors alone: " + threads.findMonitorDeadlockedThreads());
        System.out.println(threads.getThreadInfo(stuck[1], 1).getStackTrace()[0].getClassName() + " " + threads.getThreadInfo(99_999));
        System.out.println(threads.getCurrentThreadCpuTime() > 0);
    }
}
