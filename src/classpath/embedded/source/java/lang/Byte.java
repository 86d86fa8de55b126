package java.lang;

public final class Byte extends Number implements Comparable<Byte> {
    public static final byte MIN_VALUE = -128, MAX_VALUE = 127;
    public static final int SIZE = 8, BYTES = 1;
    public static final Class<Byte> TYPE = Class.getPrimitiveClass("byte");

    private static final class ByteCache {
        static final Byte[] cache = new Byte[256];

        static {
            for (int i = 0; i < cache.length; i++) cache[i] = new Byte((byte) (i - 128));
        }
    }

    private final byte value;

    public Byte(byte value) { this.value = value; }

    public static Byte valueOf(byte x) { return ByteCache.cache[x + 128]; }
    public static byte parseByte(String text) { return (byte) Long.parse(text, 10, MAX_VALUE); }
    public static String toString(byte x) { return Long.toString(x, 10); }
    public static int hashCode(byte x) { return x; }
    public static int compare(byte a, byte b) { return a - b; }
    public static int toUnsignedInt(byte x) { return x & 0xff; }
    public static long toUnsignedLong(byte x) { return x & 0xff; }

    public int intValue() { return value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int compareTo(Byte other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Byte that && value == that.value; }
    public int hashCode() { return hashCode(value); }
    public String toString() { return toString(value); }
}
