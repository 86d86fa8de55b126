package java.lang;

public final class Float extends Number implements Comparable<Float> {
    public static final float MIN_VALUE = 0x1p-149f, MIN_NORMAL = 0x1p-126f, MAX_VALUE = 0x1.fffffep127f;
    public static final float POSITIVE_INFINITY = 1 / 0f, NEGATIVE_INFINITY = -1 / 0f, NaN = 0 / 0f;
    public static final int SIZE = 32, BYTES = 4;
    public static final Class<Float> TYPE = Class.getPrimitiveClass("float");

    private final float value;

    public Float(float value) { this.value = value; }

    public static native int floatToRawIntBits(float x);
    public static native float intBitsToFloat(int bits);
    /** Not in the JDK, which finds the shortest digits in Java. */
    private static native String toText(float x);

    public static Float valueOf(float x) { return new Float(x); }
    public static String toString(float x) { return toText(x); }
    public static int floatToIntBits(float x) { return isNaN(x) ? 0x7fc0_0000 : floatToRawIntBits(x); }
    public static int hashCode(float x) { return Integer.hashCode(floatToIntBits(x)); }
    public static boolean isNaN(float x) { return x != x; }
    public static boolean isInfinite(float x) { return Math.abs(x) > MAX_VALUE; }
    public static boolean isFinite(float x) { return x - x == 0; }
    public static float sum(float a, float b) { return a + b; }
    public static float min(float a, float b) { return Math.min(a, b); }
    public static float max(float a, float b) { return Math.max(a, b); }

    public static int compare(float a, float b) {
        return a < b ? -1 : a > b ? 1 : Integer.compare(floatToIntBits(a), floatToIntBits(b));
    }

    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }
    public int compareTo(Float other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Float that && compare(value, that.value) == 0; }
    public int hashCode() { return hashCode(value); }
    public String toString() { return toString(value); }
}
