package java.lang;

public final class Long extends Number implements Comparable<Long> {
    public static final long MIN_VALUE = 1L << 63, MAX_VALUE = ~MIN_VALUE;
    public static final int SIZE = 64, BYTES = 8;
    public static final Class<Long> TYPE = Class.getPrimitiveClass("long");

    private static final class LongCache {
        static final Long[] cache = new Long[256];

        static {
            for (int i = 0; i < cache.length; i++) cache[i] = new Long(i - 128);
        }
    }

    private final long value;

    public Long(long value) { this.value = value; }

    public static Long valueOf(long x) { return x == (byte) x ? LongCache.cache[(int) x + 128] : new Long(x); }
    public static Long valueOf(String text) { return valueOf(parseLong(text)); }
    public static long parseLong(String text) { return parseLong(text, 10); }
    public static long parseLong(String text, int radix) { return parse(text, radix, MAX_VALUE); }
    public static String toString(long x) { return toString(x, 10); }
    public static String toHexString(long x) { return unsigned(x, 4); }
    public static String toOctalString(long x) { return unsigned(x, 3); }
    public static String toBinaryString(long x) { return unsigned(x, 1); }
    public static int hashCode(long x) { return (int) (x ^ x >>> 32); }
    public static int compare(long a, long b) { return a < b ? -1 : a > b ? 1 : 0; }
    public static int compareUnsigned(long a, long b) { return compare(a ^ MIN_VALUE, b ^ MIN_VALUE); }
    public static int signum(long x) { return compare(x, 0); }
    public static long sum(long a, long b) { return a + b; }
    public static long min(long a, long b) { return Math.min(a, b); }
    public static long max(long a, long b) { return Math.max(a, b); }
    public static int numberOfTrailingZeros(long x) { return bitCount(lowestOneBit(x) - 1); }
    public static long highestOneBit(long x) { return x == 0 ? 0 : MIN_VALUE >>> numberOfLeadingZeros(x); }
    public static long lowestOneBit(long x) { return x & -x; }
    public static long rotateLeft(long x, int by) { return x << by | x >>> 64 - by; }
    public static long rotateRight(long x, int by) { return rotateLeft(x, -by); }

    public static int bitCount(long x) {
        int count = 0;
        for (; x != 0; x &= x - 1) count++;
        return count;
    }

    public static int numberOfLeadingZeros(long x) {
        int zeros = 64;
        for (; x != 0; x >>>= 1) zeros--;
        return zeros;
    }

    public static long reverseBytes(long x) {
        long reversed = 0;
        for (int i = 0; i < BYTES; i++, x >>= 8) reversed = reversed << 8 | x & 0xff;
        return reversed;
    }

    private static byte digit(int value) { return (byte) (value < 10 ? '0' + value : 'a' + value - 10); }

    public static String toString(long x, int radix) {
        if (radix < Character.MIN_RADIX || radix > Character.MAX_RADIX) radix = 10;
        int sign = x < 0 ? 1 : 0, length = sign + 1;
        for (long rest = x / radix; rest != 0; rest /= radix) length++;
        byte[] text = new byte[length];
        text[0] = '-';
        for (; length > sign; x /= radix) text[--length] = digit((int) (sign == 0 ? x % radix : -(x % radix)));
        return new String(text, (byte) 0);
    }

    private static String unsigned(long x, int bitsPerDigit) {
        byte[] text = new byte[(63 - numberOfLeadingZeros(x | 1)) / bitsPerDigit + 1];
        for (int i = text.length - 1; i >= 0; i--, x >>>= bitsPerDigit) {
            text[i] = digit((int) x & ~(-1 << bitsPerDigit));
        }
        return new String(text, (byte) 0);
    }

    /** Reads a number from -max - 1 to max. The sum is kept negative, where there is room for one more. */
    static long parse(String text, int radix, long max) {
        if (text == null) throw new NumberFormatException("Cannot parse null string");
        boolean negative = text.startsWith("-");
        int i = negative || text.startsWith("+") ? 1 : 0;
        long sum = 0, least = negative ? -max - 1 : -max;
        do {
            int digit = i < text.length() ? Character.digit(text.charAt(i), radix) : -1;
            if (digit < 0 || sum < (least + digit) / radix) {
                String base = radix == 10 ? "" : " under radix " + radix;
                throw new NumberFormatException("For input string: \"" + text + "\"" + base);
            }
            sum = sum * radix - digit;
        } while (++i < text.length());
        return negative ? sum : -sum;
    }

    public int intValue() { return (int) value; }
    public long longValue() { return value; }
    public float floatValue() { return value; }
    public double doubleValue() { return value; }
    public int compareTo(Long other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Long that && value == that.value; }
    public int hashCode() { return hashCode(value); }
    public String toString() { return toString(value); }
}
