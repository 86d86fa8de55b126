package java.lang;

public final class Short extends Number implements Comparable<Short> {
    public static final short MIN_VALUE = -32768, MAX_VALUE = 32767;
    public static final int SIZE = 16, BYTES = 2;
    public static final Class<Short> TYPE = Class.getPrimitiveClass("short");

    private static final class ShortCache {
        static final Short[] cache = new Short[256];

        static {
            for (int i = 0; i < cache.length; i++) cache[i] = new Short((short) (i - 128));
        }
    }

    private final short value;

    public Short(short value) { this.value = value; }

    public static Short valueOf(short x) { return x == (byte) x ? ShortCache.cache[x + 128] : new Short(x); }
    public static short parseShort(String text) { return (short) Long.parse(text, 10, MAX_VALUE); }
    public static String toString(short x) { return Long.toString(x, 10); }
    public static int hashCode(short x) { return x; }
    public static int compare(short a, short b) { return a - b; }
    public static int toUnsignedInt(short x) { return x & 0xffff; }
    public static long toUnsignedLong(short x) { return x & 0xffff; }
    public static short reverseBytes(short x) { return (short) Character.reverseBytes((char) x); }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int compareTo(Short other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Short that && value == that.value; }
    public int hashCode() { return hashCode(value); }
    public String toString() { return toString(value); }
}
