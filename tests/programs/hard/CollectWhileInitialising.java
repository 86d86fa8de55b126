// options: -Xmx16m
// Collections while classes are half initialised, with other threads waiting for them.
import java.util.*;

public class CollectWhileInitialising {
    static class Slow {
        static final List<int[]> KEPT = new ArrayList<>();
        static String text = "before";

        static {
            for (int i = 0; i < 2000; i++) {
                int[] block = new int[5000];
                block[0] = i;
                if (i % 100 == 0) KEPT.add(block);
                if (i % 500 == 0) System.gc();
                text = Inner.describe();
            }
        }
    }

    static class Inner {
        static String describe() {
            return "kept " + Slow.KEPT.size();
        }
    }

    static class Failing {
        static Object held = new byte[100_000];

        static {
            System.gc();
            if (held != null) throw new IllegalStateException("no");
        }
    }

    public static void main(String[] args) throws Exception {
        String[] seen = new String[6];
        Thread[] threads = new Thread[seen.length];
        for (int t = 0; t < threads.length; t++) {
            int id = t;
            (threads[t] = new Thread(() -> {
                seen[id] = Slow.text + " " + Slow.KEPT.get(19)[0];
                try {
                    seen[id] += Failing.held;
                } catch (LinkageError e) {
                    seen[id] += " " + e.getClass().getSimpleName();
                }
            })).start();
        }
        for (Thread thread : threads) thread.join();
        Arrays.sort(seen);
        System.out.println(String.join("\n", seen));
    }
}
