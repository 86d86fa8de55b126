package java.lang;

public class Object {
    public final native Class<?> getClass();
    public native int hashCode();
    protected native Object clone() throws CloneNotSupportedException;
    public final native void notify();
    public final native void notifyAll();
    public final native void wait(long millis) throws InterruptedException;

    public final void wait() throws InterruptedException { wait(0); }

    public final void wait(long millis, int nanos) throws InterruptedException { wait(Thread.roundUp(millis, nanos)); }

    public boolean equals(Object other) { return this == other; }

    public String toString() { return getClass().getName() + "@" + Integer.toHexString(hashCode()); }
}
