// Prints the message of each kind of NullPointerException. It needs only the embedded library.
import java.util.List;

public class NullPointers {
    static NullPointers none;
    static int[][][][][][][] deep = new int[1][1][1][1][1][1][];
    static int[] zeros = {0};
    static byte[] bytes = {0};
    static Object[] nulls = new Object[40000];
    static boolean yes = true;

    NullPointers next;
    long wide;
    int index;

    static int zero() { return 0; }
    NullPointers nobody(Object a, String[] b, StringBuilder c, Integer d, long e, List<String> f) { return null; }

    void run(int which, long pad, NullPointers p, int[] ints, int i) throws Exception {
        NullPointers ring = new NullPointers();
        switch (which) {
            case 0 -> p.wide = 1;
            case 1 -> next.index = 1;
            case 2 -> pad = none.wide;
            case 3 -> ints[0] = 1;
            case 4 -> ((long[]) null)[0] = 1;
            case 5 -> yes = ((boolean[]) nulls[i])[0];
            case 6 -> i = ((char[]) nulls[127]).length;
            case 7 -> nulls[200].toString();
            case 8 -> ((String) nulls[33000]).length();
            case 9 -> ((StringBuilder) nulls[zero()]).append("");
            case 10 -> ((String[]) nulls[i + 1]).clone();
            case 11 -> nulls[bytes[0]].hashCode();
            case 12 -> nulls[zeros[zeros[zeros[zeros[zeros[zeros[zeros[ring.index]]]]]]]].hashCode();
            case 13 -> deep[0][0][0][0][0][i][0] = 1;
            case 14 -> {
                ring.next = new NullPointers();
                ring.next.next = new NullPointers();
                ring.next.next.next = new NullPointers();
                ring.next.next.next.next = new NullPointers();
                ring.next.next.next.next.next.index++;
            }
            case 15 -> nobody(null, null, null, null, 0, null).nobody(null, null, null, null, 0, null);
            case 16 -> new NullPointers().next.index++;
            case 17 -> (yes ? none : p).index++;
            case 18 -> (yes ? ring : p).next.index++;
            case 19 -> ((List<?>) nulls[0]).size();
            case 20 -> i = (Integer) nulls[0];
            case 21 -> throw (Exception) nulls[0];
            case 22 -> {
                synchronized (p) { i++; }
            }
            case 23 -> throw new NullPointerException();
            case 24 -> System.arraycopy(ints, 0, ints, 0, 0);
            case 25 -> {
                p = none;
                p.index++;
            }
            case 26 -> {
                i++;
                nulls[i].hashCode();
            }
            case 27 -> {
                for (p = ring; ; p = p.next) p.index++;
            }
            case 28 -> later(ring);
            case 29 -> {
                if (yes) p = none;
                p.index++;
            }
            case 30 -> {
                if (yes) p = none;
                else i = 1;
                p.index++;
            }
            case 31 -> {
                p = none;
                try {
                    throw new Exception();
                } catch (Exception e) {
                    p.index++;
                }
            }
            case 32 -> p.index = (p = ring).index;
            case 33 -> {
                NullPointers local = null;
                local.wide += 2;
            }
            case 34 -> {
                switch (i) {
                    case 0: p = none;
                    case 1: p.index++;
                }
            }
            default -> ((Object[]) nulls[0])[0] = null;
        }
    }

    static void later(NullPointers p) {
        while (yes) {
            p.index++;
            p = p.next;
        }
    }

    public static void main(String[] args) throws Exception {
        for (int which = 0; which <= 35; which++) {
            try {
                new NullPointers().run(which, 0, null, null, 0);
            } catch (NullPointerException e) {
                System.out.println(which + " " + e.getMessage());
            }
        }
    }
}
