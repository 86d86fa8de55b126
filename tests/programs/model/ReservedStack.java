// options: -Xss64k
// Calls ReentrantLock.lock with less and less room. It may overflow on the way in, but never in its critical part.
// HotSpot is no oracle here: it throws a delayed error at random places.
import java.util.Arrays;
import java.util.concurrent.locks.ReentrantLock;

public class ReservedStack {
    static final ReentrantLock[] locks = new ReentrantLock[40];
    static final StackOverflowError[] errors = new StackOverflowError[locks.length];
    static int next;

    static void lockAtEachDepth() {
        try {
            lockAtEachDepth();
        } catch (StackOverflowError e) {
            // From here on, each frame has a little more room than the last.
        }
        int own = next++;
        try {
            if (own < locks.length) locks[own].lock();
        } catch (StackOverflowError e) {
            errors[own] = e;
        }
    }

    static boolean isInside(StackOverflowError error) {
        return Arrays.stream(error.getStackTrace()).anyMatch(frame -> frame.getClassName().endsWith("Sync"));
    }

    public static void main(String[] args) {
        new ReentrantLock().lock();
        Arrays.setAll(locks, i -> new ReentrantLock());
        lockAtEachDepth();
        System.out.println("overflows inside: " + Arrays.stream(errors).filter(e -> e != null && isInside(e)).count());
    }
}
