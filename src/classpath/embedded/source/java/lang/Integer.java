package java.lang;

public final class Integer extends Number implements Comparable<Integer> {
    public static final int MIN_VALUE = 0x8000_0000, MAX_VALUE = 0x7fff_ffff;
    public static final int SIZE = 32, BYTES = 4;
    public static final Class<Integer> TYPE = Class.getPrimitiveClass("int");

    private static final class IntegerCache {
        static final Integer[] cache = new Integer[256];

        static {
            for (int i = 0; i < cache.length; i++) cache[i] = new Integer(i - 128);
        }
    }

    private final int value;

    public Integer(int value) { this.value = value; }

    public static Integer valueOf(int x) { return x == (byte) x ? IntegerCache.cache[x + 128] : new Integer(x); }
    public static Integer valueOf(String text) { return valueOf(parseInt(text)); }
    public static int parseInt(String text) { return parseInt(text, 10); }
    public static int parseInt(String text, int radix) { return (int) Long.parse(text, radix, MAX_VALUE); }
    public static String toString(int x) { return Long.toString(x, 10); }
    public static String toString(int x, int radix) { return Long.toString(x, radix); }
    public static String toUnsignedString(int x) { return Long.toString(toUnsignedLong(x), 10); }
    public static String toHexString(int x) { return Long.toHexString(toUnsignedLong(x)); }
    public static String toOctalString(int x) { return Long.toOctalString(toUnsignedLong(x)); }
    public static String toBinaryString(int x) { return Long.toBinaryString(toUnsignedLong(x)); }
    public static long toUnsignedLong(int x) { return x & 0xffff_ffffL; }
    public static int hashCode(int x) { return x; }
    public static int compare(int a, int b) { return a < b ? -1 : a > b ? 1 : 0; }
    public static int compareUnsigned(int a, int b) { return compare(a ^ MIN_VALUE, b ^ MIN_VALUE); }
    public static int signum(int x) { return compare(x, 0); }
    public static int sum(int a, int b) { return a + b; }
    public static int min(int a, int b) { return Math.min(a, b); }
    public static int max(int a, int b) { return Math.max(a, b); }
    public static int bitCount(int x) { return Long.bitCount(toUnsignedLong(x)); }
    public static int numberOfLeadingZeros(int x) { return Long.numberOfLeadingZeros(toUnsignedLong(x)) - 32; }
    public static int numberOfTrailingZeros(int x) { return bitCount(lowestOneBit(x) - 1); }
    public static int highestOneBit(int x) { return (int) Long.highestOneBit(toUnsignedLong(x)); }
    public static int lowestOneBit(int x) { return x & -x; }
    public static int rotateLeft(int x, int by) { return x << by | x >>> 32 - by; }
    public static int rotateRight(int x, int by) { return rotateLeft(x, -by); }
    public static int reverseBytes(int x) { return (int) (Long.reverseBytes(x) >> 32); }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int compareTo(Integer other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Integer that && value == that.value; }
    public int hashCode() { return hashCode(value); }
    public String toString() { return toString(value); }
}
