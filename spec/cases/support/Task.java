package conform;

/** A thread whose work may throw anything. It prints what does get thrown. */
public abstract class Task extends Thread {
    protected abstract void work() throws Throwable;

    public final void run() {
        try {
            work();
        } catch (Throwable thrown) {
            Out.print(thrown);
        }
    }

    public Task begin() {
        start();
        return this;
    }
}
