package java.lang.ref;

public class ReferenceQueue<T> {
    private final Object lock = new Object();
    private Reference<?> head;

    public ReferenceQueue() { Reference.startHandler(); }

    boolean add(Reference<?> reference) {
        synchronized (lock) {
            if (reference.queue == null) return false;
            reference.queue = null;
            reference.next = head;
            head = reference;
            lock.notifyAll();
            return true;
        }
    }

    public Reference<? extends T> poll() {
        synchronized (lock) {
            Reference<?> first = head;
            if (first == null) return null;
            head = first.next;
            first.next = null;
            return (Reference<? extends T>) first;
        }
    }

    public Reference<? extends T> remove() throws InterruptedException { return remove(0); }

    public Reference<? extends T> remove(long millis) throws InterruptedException {
        if (millis < 0) throw new IllegalArgumentException("Negative timeout value");
        synchronized (lock) {
            long left = millis, start = System.nanoTime();
            while (head == null) {
                lock.wait(left);
                if (millis != 0 && (left = millis - (System.nanoTime() - start) / 1_000_000) <= 0) break;
            }
            return poll();
        }
    }
}
