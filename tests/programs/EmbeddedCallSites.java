// String concatenation and lambdas as javac compiles them by default, which the VM links for the embedded library.
import java.util.ArrayList;

public class EmbeddedCallSites {
    interface Map<A, B> { B apply(A a); }
    interface Pair<A, B, C> { C apply(A a, B b); }
    interface Widen { double apply(int x); }
    interface Make<T> { T get(); default Make<String> text() { return () -> "made " + get(); } }

    private int calls;

    private long count(long by) { return calls += by; }

    static long twice(long x) { return 2 * x; }

    public static void main(String[] args) throws Exception {
        byte b = -1;
        char[] none = null;
        System.out.println(b + " " + (short) args.length + 'c' + true + (1L << 40) + 0.5f * b + 1e100 * b + none + "\u0001é\u0002" + null);

        EmbeddedCallSites self = new EmbeddedCallSites();
        long wide = 1L << 33;
        Runnable ignoresResult = () -> self.count(wide + 1);
        Thread thread = new Thread(ignoresResult);
        thread.start();
        thread.join();
        Map<Integer, Long> bound = self::count, boxing = EmbeddedCallSites::twice;
        Pair<String, Integer, Character> unbound = String::charAt;
        Map<CharSequence, Integer> throughInterface = CharSequence::length;
        Widen widen = EmbeddedCallSites::twice;
        Make<StringBuilder> constructor = StringBuilder::new;
        Map<Integer, int[]> array = int[]::new;
        System.out.println(bound.apply(2) + " " + boxing.apply(21) + " " + unbound.apply("abc", 1) + " " + throughInterface.apply("four"));
        System.out.println(widen.apply(4) + " " + constructor.text().get() + array.apply(3).length);
        try {
            ((Map) boxing).apply(new ArrayList<>());
        } catch (ClassCastException e) {
            System.out.println("cast in " + e.getStackTrace()[0].getMethodName());
        }
    }
}
