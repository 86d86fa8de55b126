package java.lang;

public final class Double extends Number implements Comparable<Double> {
    public static final double MIN_VALUE = 0x1p-1074, MIN_NORMAL = 0x1p-1022, MAX_VALUE = 0x1.fffffffffffffp1023;
    public static final double POSITIVE_INFINITY = 1 / 0d, NEGATIVE_INFINITY = -1 / 0d, NaN = 0 / 0d;
    public static final int SIZE = 64, BYTES = 8;
    public static final Class<Double> TYPE = Class.getPrimitiveClass("double");

    private final double value;

    public Double(double value) { this.value = value; }

    public static native long doubleToRawLongBits(double x);
    public static native double longBitsToDouble(long bits);
    /** Not in the JDK, which finds the shortest digits in Java. */
    private static native String toText(double x);

    public static Double valueOf(double x) { return new Double(x); }
    public static String toString(double x) { return toText(x); }
    public static long doubleToLongBits(double x) { return isNaN(x) ? 0x7ff8L << 48 : doubleToRawLongBits(x); }
    public static int hashCode(double x) { return Long.hashCode(doubleToLongBits(x)); }
    public static boolean isNaN(double x) { return x != x; }
    public static boolean isInfinite(double x) { return Math.abs(x) > MAX_VALUE; }
    public static boolean isFinite(double x) { return x - x == 0; }
    public static double sum(double a, double b) { return a + b; }
    public static double min(double a, double b) { return Math.min(a, b); }
    public static double max(double a, double b) { return Math.max(a, b); }

    public static int compare(double a, double b) {
        return a < b ? -1 : a > b ? 1 : Long.compare(doubleToLongBits(a), doubleToLongBits(b));
    }

    public int intValue() { return (int) value; }
    public long longValue() { return (long) value; }
    public float floatValue() { return (float) value; }
    public double doubleValue() { return value; }
    public boolean isNaN() { return isNaN(value); }
    public boolean isInfinite() { return isInfinite(value); }
    public int compareTo(Double other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Double that && compare(value, that.value) == 0; }
    public int hashCode() { return hashCode(value); }
    public String toString() { return toString(value); }
}
