package java.io;

/** Writes UTF-8, with one write for each call. */
public class PrintStream extends FilterOutputStream implements Appendable, Closeable {
    private boolean failed, closed;
    /** A high surrogate that ended the last text, or 0. Its other half may start the next. */
    private char heldBack;

    public PrintStream(OutputStream out) { super(out); }

    private synchronized void emit(String text) {
        if (heldBack != 0) text = heldBack + text;
        char last = text.isEmpty() ? 0 : text.charAt(text.length() - 1);
        heldBack = (last & 0xfc00) == 0xd800 ? last : 0;
        byte[] bytes = (heldBack == 0 ? text : text.substring(0, text.length() - 1)).getBytes();
        write(bytes, 0, bytes.length);
    }

    public synchronized void write(byte[] bytes, int offset, int length) {
        try {
            if (closed) failed = true;
            else out.write(bytes, offset, length);
        } catch (IOException e) {
            failed = true;
        }
    }

    public synchronized void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            failed = true;
        }
    }

    public synchronized void close() {
        try {
            if (!closed) super.close();
        } catch (IOException e) {
            failed = true;
        }
        closed = true;
    }

    public synchronized boolean checkError() { return failed; }
    public void write(int b) { write(new byte[] {(byte) b}, 0, 1); }

    public void print(String text) { emit(text == null ? "null" : text); }
    public void print(Object object) { print(String.valueOf(object)); }
    public void print(char[] chars) { print(String.valueOf(chars)); }
    public void print(boolean value) { print(String.valueOf(value)); }
    public void print(char value) { print(String.valueOf(value)); }
    public void print(int value) { print(String.valueOf(value)); }
    public void print(long value) { print(String.valueOf(value)); }
    public void print(float value) { print(String.valueOf(value)); }
    public void print(double value) { print(String.valueOf(value)); }

    public void println() { emit("\n"); }
    public void println(String text) { emit(text == null ? "null\n" : text.concat("\n")); }
    public void println(Object object) { println(String.valueOf(object)); }
    public void println(char[] chars) { println(String.valueOf(chars)); }
    public void println(boolean value) { println(String.valueOf(value)); }
    public void println(char value) { println(String.valueOf(value)); }
    public void println(int value) { println(String.valueOf(value)); }
    public void println(long value) { println(String.valueOf(value)); }
    public void println(float value) { println(String.valueOf(value)); }
    public void println(double value) { println(String.valueOf(value)); }

    public PrintStream append(char c) { return append(String.valueOf(c)); }

    public PrintStream append(CharSequence text, int start, int end) {
        return append(String.valueOf(text).substring(start, end));
    }

    public PrintStream append(CharSequence text) {
        print(text);
        return this;
    }
}
