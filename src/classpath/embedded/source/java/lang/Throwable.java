package java.lang;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Objects;

/** The VM makes some errors without running a constructor, so every field may be null or zero. */
public class Throwable implements java.io.Serializable {
    private transient Object backtrace;
    private transient int depth;
    private String detailMessage;
    /** The throwable itself until a cause is given. */
    private Throwable cause;
    /** Only what setStackTrace was given: a trace from the backtrace is not kept, as the VM reuses some errors. */
    private StackTraceElement[] stackTrace;
    private Throwable[] suppressed;
    private boolean keepsSuppressed;
    private boolean traceless;

    public Throwable() { this((String) null); }
    public Throwable(Throwable cause) { this(cause == null ? null : cause.toString(), cause); }
    public Throwable(String message, Throwable cause) { this(message, cause, true, true); }

    public Throwable(String message) {
        this(message, null, true, true);
        cause = this;
    }

    protected Throwable(String message, Throwable cause, boolean enableSuppression, boolean writableStackTrace) {
        traceless = !writableStackTrace;
        if (writableStackTrace) fillInStackTrace();
        detailMessage = message;
        this.cause = cause;
        keepsSuppressed = enableSuppression;
    }

    private native Throwable fillInStackTrace(int unused);

    public Throwable fillInStackTrace() {
        if (traceless) return this;
        fillInStackTrace(0);
        stackTrace = null;
        return this;
    }

    public StackTraceElement[] getStackTrace() {
        return stackTrace != null ? stackTrace.clone() : StackTraceElement.of(this, backtrace == null ? 0 : depth);
    }

    public void setStackTrace(StackTraceElement[] trace) {
        StackTraceElement[] copy = trace.clone();
        for (StackTraceElement element : copy) Objects.requireNonNull(element);
        if (!traceless) stackTrace = copy;
    }

    public String getMessage() { return detailMessage; }
    public String getLocalizedMessage() { return getMessage(); }
    public Throwable getCause() { return cause == this ? null : cause; }

    public synchronized Throwable initCause(Throwable cause) {
        if (this.cause != this) {
            throw new IllegalStateException("Can't overwrite cause with " + Objects.toString(cause, "a null"), this);
        }
        if (cause == this) throw new IllegalArgumentException("Self-causation not permitted", this);
        this.cause = cause;
        return this;
    }

    public final synchronized void addSuppressed(Throwable other) {
        if (other == this) throw new IllegalArgumentException("Self-suppression not permitted", other);
        Objects.requireNonNull(other, "Cannot suppress a null exception.");
        if (!keepsSuppressed) return;
        suppressed = suppressed == null ? new Throwable[1] : Arrays.copyOf(suppressed, suppressed.length + 1);
        suppressed[suppressed.length - 1] = other;
    }

    public final synchronized Throwable[] getSuppressed() {
        return suppressed == null ? new Throwable[0] : suppressed.clone();
    }

    public String toString() {
        String message = getLocalizedMessage();
        return message == null ? getClass().getName() : getClass().getName() + ": " + message;
    }

    public void printStackTrace() { printStackTrace(System.err); }

    public void printStackTrace(PrintStream out) {
        synchronized (out) {
            print(out, "", "", new StackTraceElement[0], new ArrayList<>());
        }
    }

    private void print(PrintStream out, String indent, String role, StackTraceElement[] outer, ArrayList<Object> seen) {
        for (Object earlier : seen) {
            if (earlier == this) {
                out.println(indent + role + "[CIRCULAR REFERENCE: " + this + "]");
                return;
            }
        }
        seen.add(this);
        StackTraceElement[] trace = getStackTrace();
        int own = trace.length;
        for (int i = outer.length; own > 0 && i > 0 && trace[own - 1].equals(outer[i - 1]); i--) own--;

        out.println(indent + role + this);
        for (int i = 0; i < own; i++) out.println(indent + "\tat " + trace[i]);
        if (own < trace.length) out.println(indent + "\t... " + (trace.length - own) + " more");
        for (Throwable other : getSuppressed()) other.print(out, indent + "\t", "Suppressed: ", trace, seen);
        Throwable cause = getCause();
        if (cause != null) cause.print(out, indent, "Caused by: ", trace, seen);
    }
}
