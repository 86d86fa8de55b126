package java.util;

public final class Objects {
    private Objects() {}

    public static boolean equals(Object a, Object b) { return a == b || a != null && a.equals(b); }
    public static int hashCode(Object object) { return object == null ? 0 : object.hashCode(); }
    public static int hash(Object... values) { return Arrays.hashCode(values); }
    public static String toString(Object object) { return String.valueOf(object); }
    public static String toString(Object object, String ifNull) { return object == null ? ifNull : object.toString(); }
    public static boolean isNull(Object object) { return object == null; }
    public static boolean nonNull(Object object) { return object != null; }
    public static <T> T requireNonNull(T object) { return requireNonNull(object, null); }

    public static <T> T requireNonNullElse(T object, T other) {
        return object != null ? object : requireNonNull(other);
    }

    public static <T> T requireNonNull(T object, String message) {
        if (object == null) throw new NullPointerException(message);
        return object;
    }

    public static int checkIndex(int index, int length) {
        if (index >= 0 && index < length) return index;
        throw new IndexOutOfBoundsException("Index " + index + " out of bounds for length " + length);
    }

    public static int checkFromIndexSize(int from, int size, int length) {
        if (from >= 0 && size >= 0 && (long) from + size <= length) return from;
        throw new IndexOutOfBoundsException(
                "Range [" + from + ", " + from + " + " + size + ") out of bounds for length " + length);
    }
}
