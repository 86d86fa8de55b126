package java.lang;

/** Has no Unicode tables: to ask for the class or case of a char beyond ASCII is an error, never a wrong answer. */
public final class Character implements java.io.Serializable, Comparable<Character> {
    public static final char MIN_VALUE = 0, MAX_VALUE = 0xffff;
    public static final int SIZE = 16, BYTES = 2, MIN_RADIX = 2, MAX_RADIX = 36;
    public static final Class<Character> TYPE = Class.getPrimitiveClass("char");

    private static final class CharacterCache {
        static final Character[] cache = new Character[128];

        static {
            for (char c = 0; c < cache.length; c++) cache[c] = new Character(c);
        }
    }

    private final char value;

    public Character(char value) { this.value = value; }

    private static char ascii(char c) {
        if (c < 0x80) return c;
        throw System.needsJdk("the properties of a character beyond ASCII");
    }

    public static Character valueOf(char c) { return c < 128 ? CharacterCache.cache[c] : new Character(c); }
    public static String toString(char c) { return String.valueOf(c); }
    public static int hashCode(char c) { return c; }
    public static int compare(char a, char b) { return a - b; }
    public static char reverseBytes(char c) { return (char) (c << 8 | c >> 8); }
    public static boolean isDigit(char c) { return ascii(c) >= '0' && c <= '9'; }
    public static boolean isUpperCase(char c) { return ascii(c) >= 'A' && c <= 'Z'; }
    public static boolean isLowerCase(char c) { return ascii(c) >= 'a' && c <= 'z'; }
    public static boolean isLetter(char c) { return isUpperCase(c) || isLowerCase(c); }
    public static boolean isLetterOrDigit(char c) { return isLetter(c) || isDigit(c); }
    public static char toUpperCase(char c) { return isLowerCase(c) ? (char) (c - 0x20) : c; }
    public static char toLowerCase(char c) { return isUpperCase(c) ? (char) (c + 0x20) : c; }
    public static boolean isSurrogate(char c) { return (c & 0xf800) == 0xd800; }
    public static boolean isHighSurrogate(char c) { return (c & 0xfc00) == 0xd800; }
    public static boolean isLowSurrogate(char c) { return (c & 0xfc00) == 0xdc00; }
    public static boolean isSurrogatePair(char high, char low) { return isHighSurrogate(high) && isLowSurrogate(low); }
    public static int toCodePoint(char high, char low) { return 0x10000 + (high - 0xd800 << 10) + low - 0xdc00; }

    public static char[] toChars(int point) {
        if (point < 0 || point > 0x10ffff) throw new IllegalArgumentException("Not a valid Unicode code point");
        if (point < 0x10000) return new char[] {(char) point};
        return new char[] {(char) (0xd800 + (point - 0x10000 >> 10)), (char) (0xdc00 + (point & 0x3ff))};
    }

    public static boolean isWhitespace(char c) {
        if (c <= ' ') return c >= 0x1c || c >= '\t' && c <= '\r';
        return c >= 0x2000 && c <= 0x200a && c != 0x2007
                || c == 0x1680 || c == 0x2028 || c == 0x2029 || c == 0x205f || c == 0x3000;
    }

    public static int digit(char c, int radix) {
        int lower = c | 0x20;
        int digit = c >= '0' && c <= '9' ? c - '0' : lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : -1;
        return radix >= MIN_RADIX && radix <= MAX_RADIX && digit < radix ? digit : -1;
    }

    public static char forDigit(int digit, int radix) {
        if (radix < MIN_RADIX || radix > MAX_RADIX || digit < 0 || digit >= radix) return 0;
        return (char) (digit < 10 ? '0' + digit : 'a' + digit - 10);
    }

    public char charValue() { return value; }
    public int compareTo(Character other) { return compare(value, other.value); }
    public boolean equals(Object other) { return other instanceof Character that && value == that.value; }
    public int hashCode() { return value; }
    public String toString() { return toString(value); }
}
