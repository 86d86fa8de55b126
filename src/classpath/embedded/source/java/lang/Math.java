package java.lang;

public final class Math {
    public static final double E = 2.718281828459045, PI = 3.141592653589793;
    /** From here on every double is a whole number. */
    private static final double WHOLE = 0x1p52;

    private Math() {}

    public static int abs(int x) { return x < 0 ? -x : x; }
    public static long abs(long x) { return x < 0 ? -x : x; }
    public static float abs(float x) { return x <= 0 ? 0 - x : x; }
    public static double abs(double x) { return x <= 0 ? 0 - x : x; }
    public static int min(int a, int b) { return a < b ? a : b; }
    public static int max(int a, int b) { return a > b ? a : b; }
    public static long min(long a, long b) { return a < b ? a : b; }
    public static long max(long a, long b) { return a > b ? a : b; }
    public static float min(float a, float b) { return (float) min((double) a, b); }
    public static float max(float a, float b) { return (float) max((double) a, b); }
    public static double min(double a, double b) { return a != a ? a : b != b || Double.compare(b, a) < 0 ? b : a; }
    public static double max(double a, double b) { return Double.compare(a, b) < 0 ? b : a; }
    public static float signum(float x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
    public static double signum(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
    public static double sqrt(double x) { return StrictMath.sqrt(x); }
    public static double ceil(double x) { return -floor(-x); }
    public static int round(float x) { return (int) (double) round((double) x); }

    public static double floor(double x) {
        if (x == 0 || !(abs(x) < WHOLE)) return x;
        double truncated = (long) x;
        return truncated > x ? truncated - 1 : truncated;
    }

    public static long round(double x) {
        double below = floor(x);
        return (long) (x - below >= 0.5 ? below + 1 : below);
    }

    public static int floorDiv(int a, int b) { return (int) floorDiv((long) a, (long) b); }
    public static long floorDiv(long a, int b) { return floorDiv(a, (long) b); }
    public static long floorDiv(long a, long b) { return a / b - (a % b != 0 && a < 0 != b < 0 ? 1 : 0); }
    public static int floorMod(int a, int b) { return (int) floorMod((long) a, (long) b); }
    public static int floorMod(long a, int b) { return (int) floorMod(a, (long) b); }
    public static long floorMod(long a, long b) { return a - floorDiv(a, b) * b; }

    public static int toIntExact(long x) {
        if ((int) x != x) throw new ArithmeticException("integer overflow");
        return (int) x;
    }

    private static long exact(long result, boolean overflowed) {
        if (overflowed) throw new ArithmeticException("long overflow");
        return result;
    }

    public static int addExact(int a, int b) { return toIntExact((long) a + b); }
    public static int subtractExact(int a, int b) { return toIntExact((long) a - b); }
    public static int multiplyExact(int a, int b) { return toIntExact((long) a * b); }
    public static long addExact(long a, long b) { return exact(a + b, a + b < a != b < 0); }
    public static long subtractExact(long a, long b) { return exact(a - b, a - b > a != b < 0); }
    public static long multiplyExact(long a, int b) { return multiplyExact(a, (long) b); }

    public static long multiplyExact(long a, long b) {
        return exact(a * b, b == -1 ? a == Long.MIN_VALUE : b != 0 && a * b / b != a);
    }
}
