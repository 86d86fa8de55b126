package java.lang;

import java.util.ArrayList;
import java.util.Arrays;

/** One byte a char if all fit Latin-1 (coder 0), else two, the low one first (coder 1). */
public final class String implements java.io.Serializable, Comparable<String>, CharSequence {
    final byte[] value;
    final byte coder;
    private int hash;

    public String() { this(""); }
    public String(String original) { this(original.value, original.coder); }
    public String(StringBuilder builder) { this(builder.toString()); }
    public String(char[] chars) { this(chars, 0, chars.length); }
    public String(char[] chars, int offset, int count) { this(new StringBuilder(0).append(chars, offset, count)); }

    /** Takes over the array, which must be in the narrowest coding. */
    String(byte[] value, byte coder) {
        this.value = value;
        this.coder = coder;
    }

    static char unit(byte[] bytes, byte coder, int index) {
        return (char) (coder == 0 ? bytes[index] & 0xff : bytes[2 * index] & 0xff | bytes[2 * index + 1] << 8);
    }

    /** A copy of some chars, narrowed if they allow it. */
    static String copy(byte[] bytes, byte coder, int start, int end) {
        boolean narrows = coder == 1;
        for (int i = start; narrows && i < end; i++) narrows = bytes[2 * i + 1] == 0;
        byte[] value = new byte[narrows ? end - start : end - start << coder];
        if (narrows) {
            for (int i = 0; i < value.length; i++) value[i] = bytes[2 * (start + i)];
            return new String(value, (byte) 0);
        }
        System.arraycopy(bytes, start << coder, value, 0, value.length);
        return new String(value, coder);
    }

    static void checkRange(int start, int end, int length) {
        if (start < 0 || start > end || end > length) {
            throw new StringIndexOutOfBoundsException("begin " + start + ", end " + end + ", length " + length);
        }
    }

    public native String intern();

    public int length() { return value.length >> coder; }
    public boolean isEmpty() { return value.length == 0; }
    public boolean isBlank() { return strip().isEmpty(); }
    public String toString() { return this; }

    public char charAt(int index) {
        if (index < 0 || index >= value.length >> coder) throw new StringIndexOutOfBoundsException(index);
        return unit(value, coder, index);
    }

    public int codePointAt(int index) {
        char first = charAt(index);
        boolean pair = index + 1 < length() && Character.isSurrogatePair(first, charAt(index + 1));
        return pair ? Character.toCodePoint(first, charAt(index + 1)) : first;
    }

    public boolean equals(Object other) {
        return this == other || other instanceof String that && coder == that.coder && Arrays.equals(value, that.value);
    }

    public boolean contentEquals(CharSequence other) { return equals(other.toString()); }

    public boolean equalsIgnoreCase(String other) {
        return equals(other) || other != null && toLowerCase().equals(other.toLowerCase());
    }

    public int hashCode() {
        int sum = hash;
        if (sum == 0) {
            for (int i = 0, length = length(); i < length; i++) sum = 31 * sum + unit(value, coder, i);
            hash = sum;
        }
        return sum;
    }

    public int compareTo(String other) {
        for (int i = 0, shared = Math.min(length(), other.length()); i < shared; i++) {
            int difference = charAt(i) - other.charAt(i);
            if (difference != 0) return difference;
        }
        return length() - other.length();
    }

    public boolean startsWith(String prefix, int offset) {
        if (offset < 0 || offset > length() - prefix.length()) return false;
        for (int i = 0; i < prefix.length(); i++) {
            if (charAt(offset + i) != prefix.charAt(i)) return false;
        }
        return true;
    }

    public int indexOf(String part, int from) {
        for (int i = Math.min(Math.max(from, 0), length()); i <= length() - part.length(); i++) {
            if (startsWith(part, i)) return i;
        }
        return -1;
    }

    public int lastIndexOf(String part) {
        int i = length() - part.length();
        while (i >= 0 && !startsWith(part, i)) i--;
        return Math.max(i, -1);
    }

    public int indexOf(int codePoint, int from) {
        for (int i = Math.max(from, 0); i < length(); i++) {
            if (charAt(i) == codePoint || codePointAt(i) == codePoint) return i;
        }
        return -1;
    }

    public int lastIndexOf(int codePoint) {
        int i = length() - 1;
        while (i >= 0 && charAt(i) != codePoint && codePointAt(i) != codePoint) i--;
        return i;
    }

    public boolean startsWith(String prefix) { return startsWith(prefix, 0); }
    public boolean endsWith(String suffix) { return startsWith(suffix, length() - suffix.length()); }
    public int indexOf(String part) { return indexOf(part, 0); }
    public int indexOf(int codePoint) { return indexOf(codePoint, 0); }
    public boolean contains(CharSequence part) { return indexOf(part.toString()) >= 0; }
    public String substring(int start) { return substring(start, length()); }
    public CharSequence subSequence(int start, int end) { return substring(start, end); }

    public String substring(int start, int end) {
        checkRange(start, end, length());
        return end - start == length() ? this : start == end ? "" : copy(value, coder, start, end);
    }

    public String concat(String other) {
        if (other.isEmpty()) return this;
        if (coder != other.coder) return this + other;
        byte[] both = Arrays.copyOf(value, StringBuilder.checkSize((long) value.length + other.value.length));
        System.arraycopy(other.value, 0, both, value.length, other.value.length);
        return new String(both, coder);
    }

    public String repeat(int count) {
        if (count < 0) throw new IllegalArgumentException("count is negative: " + count);
        if (count == 1) return this;
        if (count == 0 || isEmpty()) return "";
        byte[] all = new byte[StringBuilder.checkSize((long) value.length * count)];
        for (int i = 0; i < count; i++) System.arraycopy(value, 0, all, i * value.length, value.length);
        return new String(all, coder);
    }

    public String replace(char old, char replacement) { return replace(valueOf(old), valueOf(replacement)); }

    public String replace(CharSequence old, CharSequence replacement) {
        String part = old.toString();
        if (!contains(part)) return this;
        StringBuilder result = new StringBuilder();
        for (int i = 0; i <= length(); ) {
            boolean found = startsWith(part, i);
            if (found) result.append(replacement.toString());
            if (found && !part.isEmpty()) i += part.length();
            else if (i++ < length()) result.append(charAt(i - 1));
        }
        return result.toString();
    }

    /** Splits at a fixed text; a real regular expression needs a JDK. */
    public String[] split(String separator) {
        boolean literal = !separator.isEmpty();
        for (char c : separator.toCharArray()) literal &= "\\^$.|?*+()[{".indexOf(c) < 0;
        if (!literal) throw System.needsJdk("a regular expression");
        ArrayList<String> parts = new ArrayList<>();
        int start = 0;
        for (int end; (end = indexOf(separator, start)) >= 0; start = end + separator.length()) {
            parts.add(substring(start, end));
        }
        parts.add(substring(start));
        while (start > 0 && !parts.isEmpty() && parts.get(parts.size() - 1).isEmpty()) parts.remove(parts.size() - 1);
        return parts.toArray(new String[0]);
    }

    public String trim() {
        int start = 0, end = length();
        while (start < end && charAt(start) <= ' ') start++;
        while (start < end && charAt(end - 1) <= ' ') end--;
        return substring(start, end);
    }

    public String strip() {
        int start = 0, end = length();
        while (start < end && Character.isWhitespace(charAt(start))) start++;
        while (start < end && Character.isWhitespace(charAt(end - 1))) end--;
        return substring(start, end);
    }

    public String toUpperCase() { return inCase(true); }
    public String toLowerCase() { return inCase(false); }

    private String inCase(boolean upper) {
        StringBuilder result = new StringBuilder(length());
        for (char c : toCharArray()) result.append(upper ? Character.toUpperCase(c) : Character.toLowerCase(c));
        return contentEquals(result) ? this : result.toString();
    }

    public void getChars(int start, int end, char[] into, int offset) {
        checkRange(start, end, length());
        checkRange(offset, offset + end - start, into.length);
        for (int i = start; i < end; i++) into[offset + i - start] = unit(value, coder, i);
    }

    public char[] toCharArray() {
        char[] chars = new char[length()];
        getChars(0, chars.length, chars, 0);
        return chars;
    }

    /** In UTF-8, with a question mark for a lone surrogate. */
    public byte[] getBytes() {
        int signs = -coder;
        for (byte b : value) signs |= b;
        if (signs >= 0) return value.clone();
        byte[] bytes = new byte[StringBuilder.checkSize((2L + coder) * length())];
        int size = 0;
        for (int i = 0; i < length(); i++) {
            int point = codePointAt(i);
            if (point > 0xffff) i++;
            else if (Character.isSurrogate((char) point)) point = '?';
            int following = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
            bytes[size++] = (byte) (following == 0 ? point : 0xff80 >> following | point >> 6 * following);
            while (following-- > 0) bytes[size++] = (byte) (0x80 | point >> 6 * following & 0x3f);
        }
        return Arrays.copyOf(bytes, size);
    }

    public static String join(CharSequence separator, CharSequence... parts) {
        return join(separator, Arrays.asList(parts));
    }

    public static String join(CharSequence separator, Iterable<? extends CharSequence> parts) {
        StringBuilder result = new StringBuilder();
        String between = separator.toString(), before = "";
        for (CharSequence part : parts) {
            result.append(before).append(part);
            before = between;
        }
        return result.toString();
    }

    public static String valueOf(Object object) { return object == null ? "null" : object.toString(); }
    public static String valueOf(char[] chars) { return new String(chars); }
    public static String valueOf(char[] chars, int offset, int count) { return new String(chars, offset, count); }
    public static String valueOf(boolean value) { return value ? "true" : "false"; }
    public static String valueOf(char value) { return new StringBuilder(1).append(value).toString(); }
    public static String valueOf(int value) { return Long.toString(value, 10); }
    public static String valueOf(long value) { return Long.toString(value, 10); }
    public static String valueOf(float value) { return Float.toString(value); }
    public static String valueOf(double value) { return Double.toString(value); }
}
