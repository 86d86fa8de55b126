// options: -Xss256k -XX:-PrintWarnings
// A stack overflow inside synchronized, finally and reflection leaves every monitor free.
import java.lang.reflect.InvocationTargetException;

public class OverflowInLocks {
    static final Object MONITOR = new Object();
    static int entered, left;

    static void block() {
        synchronized (MONITOR) {
            block();
        }
    }

    static synchronized void method() {
        entered++;
        try {
            method();
        } finally {
            left++;
        }
    }

    public static void reflect() throws Exception {
        try {
            OverflowInLocks.class.getMethod("reflect").invoke(null);
        } catch (InvocationTargetException e) {
            throw (Error) e.getCause();
        }
    }

    static void overflow(String what, java.util.concurrent.Callable<?> action) throws Exception {
        try {
            action.call();
        } catch (StackOverflowError e) {
            System.out.println(what + " overflowed; held " + Thread.holdsLock(MONITOR) + " " + Thread.holdsLock(OverflowInLocks.class));
        }
    }

    public static void main(String[] args) throws Exception {
        new InvocationTargetException(null);
        overflow("a block", () -> { block(); return null; });
        overflow("a method", () -> { method(); return null; });
        System.out.println("every finally ran: " + (entered == left));
        overflow("reflection", () -> { reflect(); return null; });
        Thread other = new Thread(() -> {
            synchronized (MONITOR) {
                System.out.println("another thread gets the monitor");
            }
        });
        other.start();
        other.join();
    }
}
