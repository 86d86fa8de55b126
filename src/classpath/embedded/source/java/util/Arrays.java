package java.util;

public class Arrays {
    private Arrays() {}

    private static final class View<E> extends AbstractList<E> implements RandomAccess {
        private final E[] array;

        View(E[] array) { this.array = Objects.requireNonNull(array); }

        public int size() { return array.length; }
        public E get(int index) { return array[index]; }

        public E set(int index, E element) {
            E old = array[index];
            array[index] = element;
            return old;
        }
    }

    public static <T> List<T> asList(T... array) { return new View<>(array); }

    private static <A> A copy(A array, int length, int from, A into, int intoLength) {
        System.arraycopy(array, from, into, 0, length - from < intoLength ? length - from : intoLength);
        return into;
    }

    private static int span(int from, int to) {
        if (from > to) throw new IllegalArgumentException(from + " > " + to);
        return to - from;
    }

    /** A heapsort: no recursion and no allocation. */
    public static void sort(int[] a) {
        for (int top = a.length / 2 - 1; top >= 0; top--) sink(a, top, a[top], a.length);
        for (int end = a.length - 1; end > 0; end--) {
            int moved = a[end];
            a[end] = a[0];
            sink(a, 0, moved, end);
        }
    }

    private static void sink(int[] a, int hole, int value, int end) {
        while (hole < end / 2) {
            int child = 2 * hole + 1;
            if (child + 1 < end && a[child + 1] > a[child]) child++;
            if (a[child] <= value) break;
            a[hole] = a[child];
            hole = child;
        }
        a[hole] = value;
    }

    public static <T> T[] copyOf(T[] a, int length) { return copy(a, a.length, 0, like(a, length), length); }

    public static <T> T[] copyOfRange(T[] a, int from, int to) {
        return copy(a, a.length, from, like(a, span(from, to)), to - from);
    }

    private static <T> T[] like(T[] a, int length) {
        return (T[]) java.lang.reflect.Array.newInstance(a.getClass().getComponentType(), length);
    }

    public static boolean[] copyOf(boolean[] a, int length) {
        return copy(a, a.length, 0, new boolean[length], length);
    }

    public static byte[] copyOf(byte[] a, int length) { return copy(a, a.length, 0, new byte[length], length); }
    public static char[] copyOf(char[] a, int length) { return copy(a, a.length, 0, new char[length], length); }
    public static short[] copyOf(short[] a, int length) { return copy(a, a.length, 0, new short[length], length); }
    public static int[] copyOf(int[] a, int length) { return copy(a, a.length, 0, new int[length], length); }
    public static long[] copyOf(long[] a, int length) { return copy(a, a.length, 0, new long[length], length); }
    public static float[] copyOf(float[] a, int length) { return copy(a, a.length, 0, new float[length], length); }
    public static double[] copyOf(double[] a, int length) { return copy(a, a.length, 0, new double[length], length); }

    public static byte[] copyOfRange(byte[] a, int from, int to) {
        return copy(a, a.length, from, new byte[span(from, to)], to - from);
    }

    public static char[] copyOfRange(char[] a, int from, int to) {
        return copy(a, a.length, from, new char[span(from, to)], to - from);
    }

    public static int[] copyOfRange(int[] a, int from, int to) {
        return copy(a, a.length, from, new int[span(from, to)], to - from);
    }

    public static long[] copyOfRange(long[] a, int from, int to) {
        return copy(a, a.length, from, new long[span(from, to)], to - from);
    }

    public static void fill(boolean[] a, boolean value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(byte[] a, byte value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(char[] a, char value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(short[] a, short value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(int[] a, int value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(long[] a, long value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(float[] a, float value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(double[] a, double value) { for (int i = 0; i < a.length; i++) a[i] = value; }
    public static void fill(Object[] a, Object value) { for (int i = 0; i < a.length; i++) a[i] = value; }

    public static boolean equals(byte[] a, byte[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(byte[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (byte element : a) hash = 31 * hash + element;
        return hash;
    }

    public static boolean equals(char[] a, char[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(char[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (char element : a) hash = 31 * hash + element;
        return hash;
    }

    public static boolean equals(int[] a, int[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(int[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (int element : a) hash = 31 * hash + element;
        return hash;
    }

    public static boolean equals(long[] a, long[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (a[i] != b[i]) return false;
        return true;
    }

    public static int hashCode(long[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (long element : a) hash = 31 * hash + Long.hashCode(element);
        return hash;
    }

    public static boolean equals(Object[] a, Object[] b) {
        if (a == null || b == null || a.length != b.length) return a == b;
        for (int i = 0; i < a.length; i++) if (!Objects.equals(a[i], b[i])) return false;
        return true;
    }

    public static int hashCode(Object[] a) {
        if (a == null) return 0;
        int hash = 1;
        for (Object element : a) hash = 31 * hash + Objects.hashCode(element);
        return hash;
    }

    public static String toString(boolean[] a) {
        if (a == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < a.length; i++) text.append(i == 0 ? "" : ", ").append(a[i]);
        return text.append(']').toString();
    }

    public static String toString(byte[] a) {
        if (a == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < a.length; i++) text.append(i == 0 ? "" : ", ").append(a[i]);
        return text.append(']').toString();
    }

    public static String toString(char[] a) {
        if (a == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < a.length; i++) text.append(i == 0 ? "" : ", ").append(a[i]);
        return text.append(']').toString();
    }

    public static String toString(short[] a) {
        if (a == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < a.length; i++) text.append(i == 0 ? "" : ", ").append(a[i]);
        return text.append(']').toString();
    }

    public static String toString(int[] a) {
        if (a == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < a.length; i++) text.append(i == 0 ? "" : ", ").append(a[i]);
        return text.append(']').toString();
    }

    public static String toString(long[] a) {
        if (a == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < a.length; i++) text.append(i == 0 ? "" : ", ").append(a[i]);
        return text.append(']').toString();
    }

    public static String toString(float[] a) {
        if (a == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < a.length; i++) text.append(i == 0 ? "" : ", ").append(a[i]);
        return text.append(']').toString();
    }

    public static String toString(double[] a) {
        if (a == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < a.length; i++) text.append(i == 0 ? "" : ", ").append(a[i]);
        return text.append(']').toString();
    }

    public static String toString(Object[] a) {
        if (a == null) return "null";
        StringBuilder text = new StringBuilder("[");
        for (int i = 0; i < a.length; i++) text.append(i == 0 ? "" : ", ").append(a[i]);
        return text.append(']').toString();
    }
}
