package java.lang;

import java.util.Arrays;

/** Coded as a String is, except that it stays wide once it has held a wide char. */
public final class StringBuilder implements java.io.Serializable, Comparable<StringBuilder>, Appendable, CharSequence {
    private byte[] value;
    private byte coder;
    private int count;

    public StringBuilder() { this(16); }
    public StringBuilder(int capacity) { value = new byte[capacity]; }
    public StringBuilder(CharSequence text) { this(text.toString()); }

    public StringBuilder(String text) {
        this(text.length() + 16);
        append(text);
    }

    static int checkSize(long bytes) {
        if (bytes > Integer.MAX_VALUE) throw new OutOfMemoryError("Required length exceeds implementation limit");
        return (int) bytes;
    }

    public void ensureCapacity(int chars) {
        if (chars <= capacity()) return;
        long doubled = Math.min(2L * capacity() + 2 << coder, Integer.MAX_VALUE - 9);
        value = Arrays.copyOf(value, checkSize(Math.max((long) chars << coder, doubled)));
    }

    private void widen() {
        byte[] wide = new byte[checkSize(2L * value.length)];
        for (int i = 0; i < count; i++) wide[2 * i] = value[i];
        value = wide;
        coder = 1;
    }

    private void store(int index, char c) {
        if (c > 0xff && coder == 0) widen();
        value[index << coder] = (byte) c;
        if (coder == 1) value[2 * index + 1] = (byte) (c >> 8);
    }

    private int checkIndex(int index) {
        if (index >= 0 && index < count) return index;
        throw new StringIndexOutOfBoundsException("index " + index + ",length " + count);
    }

    public StringBuilder append(char c) {
        ensureCapacity(count + 1);
        store(count, c);
        count++;
        return this;
    }

    public StringBuilder append(String text) {
        if (text == null) text = "null";
        int length = text.length();
        ensureCapacity(checkSize((long) count + length));
        if (text.coder > coder) widen();
        if (text.coder == coder) System.arraycopy(text.value, 0, value, count << coder, text.value.length);
        else for (int i = 0; i < length; i++) store(count + i, text.charAt(i));
        count += length;
        return this;
    }

    public StringBuilder append(char[] chars, int offset, int length) {
        String.checkRange(offset, offset + length, chars.length);
        ensureCapacity(checkSize((long) count + length));
        for (int i = 0; i < length; i++) append(chars[offset + i]);
        return this;
    }

    public StringBuilder append(CharSequence text, int start, int end) {
        return append(String.valueOf(text).substring(start, end));
    }

    public StringBuilder append(CharSequence text) { return append(String.valueOf(text)); }
    public StringBuilder append(Object object) { return append(String.valueOf(object)); }
    public StringBuilder append(char[] chars) { return append(chars, 0, chars.length); }
    public StringBuilder append(boolean b) { return append(String.valueOf(b)); }
    public StringBuilder append(int number) { return append(Long.toString(number, 10)); }
    public StringBuilder append(long number) { return append(Long.toString(number, 10)); }
    public StringBuilder append(float number) { return append(Float.toString(number)); }
    public StringBuilder append(double number) { return append(Double.toString(number)); }
    public StringBuilder appendCodePoint(int codePoint) { return append(Character.toChars(codePoint)); }

    public StringBuilder replace(int start, int end, String text) {
        end = Math.min(end, count);
        String.checkRange(start, end, count);
        String tail = java.util.Objects.requireNonNull(text).concat(substring(end));
        count = start;
        return append(tail);
    }

    public StringBuilder insert(int offset, String text) { return replace(offset, offset, String.valueOf(text)); }
    public StringBuilder insert(int offset, Object object) { return insert(offset, String.valueOf(object)); }
    public StringBuilder insert(int offset, char c) { return insert(offset, String.valueOf(c)); }
    public StringBuilder insert(int offset, int number) { return insert(offset, String.valueOf(number)); }
    public StringBuilder insert(int offset, long number) { return insert(offset, String.valueOf(number)); }
    public StringBuilder delete(int start, int end) { return replace(start, end, ""); }
    public StringBuilder deleteCharAt(int index) { return delete(checkIndex(index), index + 1); }

    public StringBuilder reverse() {
        String old = toString();
        count = 0;
        for (int i = old.length() - 1; i >= 0; i--) {
            boolean pair = i > 0 && Character.isSurrogatePair(old.charAt(i - 1), old.charAt(i));
            if (pair) appendCodePoint(old.codePointAt(--i));
            else append(old.charAt(i));
        }
        return this;
    }

    public void setLength(int length) {
        if (length < 0) throw new StringIndexOutOfBoundsException(length);
        ensureCapacity(length);
        for (int i = count; i < length; i++) store(i, '\0');
        count = length;
    }

    public String substring(int start, int end) {
        String.checkRange(start, end, count);
        return String.copy(value, coder, start, end);
    }

    public int length() { return count; }
    public int capacity() { return value.length >> coder; }
    public char charAt(int index) { return String.unit(value, coder, checkIndex(index)); }
    public void setCharAt(int index, char c) { store(checkIndex(index), c); }
    public int indexOf(String part) { return toString().indexOf(part); }
    public int lastIndexOf(String part) { return toString().lastIndexOf(part); }
    public String substring(int start) { return substring(start, count); }
    public CharSequence subSequence(int start, int end) { return substring(start, end); }
    public int compareTo(StringBuilder other) { return toString().compareTo(other.toString()); }
    public String toString() { return String.copy(value, coder, 0, count); }
}
