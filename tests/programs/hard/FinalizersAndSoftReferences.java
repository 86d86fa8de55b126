// options: -Xmx32m
// A finalizer revives its object once, before a phantom reference is enqueued. Soft references give way to allocation.
import java.lang.ref.*;
import java.util.*;

public class FinalizersAndSoftReferences {
    static volatile Phoenix revived;
    static volatile int finalized;

    static class Phoenix {
        final int[] data = {7};

        @Override
        @SuppressWarnings("removal")
        protected void finalize() {
            finalized++;
            revived = this;
        }
    }

    static Reference<?>[] make(ReferenceQueue<Phoenix> queue) {
        Phoenix phoenix = new Phoenix();
        return new Reference<?>[] {new WeakReference<>(phoenix), new PhantomReference<>(phoenix, queue)};
    }

    public static void main(String[] args) throws Exception {
        ReferenceQueue<Phoenix> queue = new ReferenceQueue<>();
        Reference<?>[] references = make(queue);
        while (revived == null) {
            System.gc();
            Thread.sleep(5);
        }
        System.out.println("revived with " + revived.data[0] + ", weak " + references[0].get() + ", phantom " + queue.poll());
        revived = null;
        Reference<?> enqueued;
        do System.gc(); while ((enqueued = queue.remove(20)) == null);
        System.out.println("phantom " + (enqueued == references[1]) + ", finalized " + finalized);

        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 200; i++) cache.add(new SoftReference<>(new byte[1 << 20]));
        System.out.println("first cleared " + (cache.get(0).get() == null));
    }
}
