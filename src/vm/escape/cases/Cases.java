import java.lang.ref.WeakReference;
import jvmem.Show;

/** Each `inFrames` names the classes of the live frame objects of the thread, oldest first. tests.rs compares. */
public class Cases {
    interface Shape {
        default int twice() { return 2 * size(); }
        int size();
    }

    static class Point implements Shape {
        int x, y;
        Point(int x, int y) { this.x = x; this.y = y; }
        public int size() { return x + y; }
        Point moved(int by) { x += by; return this; }
        synchronized int locked() { return x; }
    }

    static class Leaky extends Point {
        Leaky() { super(1, 2); }
        public int size() { shared = this; return 9; }
    }

    static class Pair {
        Object first, second;
        Pair(Object first, Object second) { this.first = first; this.second = second; }
        void take(Object other) {}
    }

    static class Eager { Eager() { shared = this; } }
    static class Finalized { protected void finalize() { shared = null; } }
    static class Late { static int sizeOf(Point point) { return point.size(); } }
    static class Never {
        static { System.out.println("Never is initialised"); }
        static void take(Point point) {}
    }

    static Object shared;
    static boolean no;

    static void inFrames(String classes) { Show.areas(classes, ""); }
    static void print(long value) { System.out.println(value); }

    public static void main(String[] args) {
        shared = new Object[] {Point.class, Leaky.class, Pair.class, Eager.class, Finalized.class, Shape.class};
        staysThroughCalls();
        staysInsideAnother();
        escapes(new Pair(null, null));
        escapesIndirectly();
        followsEightCalls();
        loopsReuseSpace();
        listsMoveToTheHeap();
        heapHoldersKeepTheirContentsOut();
        deadObjectsKeepNothingAlive();
        faultsDescribeFrameObjects();
        waitsForClasses();
        loadsNothing();
        inFrames("");
        print(recurse(2000));
    }

    static void staysThroughCalls() {
        Point point = new Point(1, 2);
        Shape same = point.moved(3).moved(4);
        long[] longs = new long[62];
        int[] tooLarge = new int[125];
        longs[61] = same.twice();
        inFrames("Point long[]");
        print(longs[61] + tooLarge.length + (same == point ? 100 : 0));
    }

    static void staysInsideAnother() {
        Pair pair = new Pair(new Point(1, 2), new Point(3, 4));
        Object[] array = {pair, new StringBuilder("held by a frame object alone").toString()};
        shared = pair.second;
        inFrames("Pair Point Object[]");
        print(((Point) ((Pair) array[0]).first).size() + ((String) array[1]).length());
    }

    static Object escapes(Pair argument) {
        Point toStatic = new Point(1, 1), toArgument = new Point(2, 2), returned = new Point(3, 3);
        Point toNative = new Point(4, 4), locked = new Point(5, 5), lockedByCallee = new Point(6, 6);
        Point toUnknownTarget = new Point(7, 7), referent = new Point(8, 8), kept = new Point(9, 9);
        Object eager = new Eager(), finalized = new Finalized(), weak = new WeakReference<>(referent);
        shared = toStatic;
        argument.first = toArgument;
        toNative.hashCode();
        synchronized (locked) { lockedByCallee.locked(); }
        argument.take(toUnknownTarget);
        inFrames("Pair Point");
        return no ? null : returned;
    }

    static void escapesIndirectly() {
        Point overriding = no ? new Point(1, 1) : new Leaky();
        print(overriding.twice());
        Point inner = new Point(2, 2);
        Pair outer = new Pair(new Pair(inner, null), null);
        shared = outer;
        Point inHandler = new Point(3, 3);
        try {
            print(1 / (no ? 1 : 0));
        } catch (ArithmeticException e) {
            shared = inHandler;
        }
        Object carried = null;
        for (int i = 0; i < 2; i++) {
            shared = carried;
            carried = new Point(4, 4);
        }
        Object[] box = new Object[1];
        box[0] = no ? new Pair(null, null) : outer;
        Point intoEither = new Point(5, 5);
        ((Pair) box[0]).second = intoEither;
        inFrames("Object[]");
    }

    static int one(Point p) { return p.x; }
    static int two(Point p) { return one(p); }
    static int three(Point p) { return two(p); }
    static int four(Point p) { return three(p); }
    static int five(Point p) { return four(p); }
    static int six(Point p) { return five(p); }
    static int seven(Point p) { return six(p); }
    static int eight(Point p) { return seven(p); }
    static int nine(Point p) { return eight(p); }

    static void followsEightCalls() {
        Point near = new Point(1, 1), far = new Point(2, 2);
        print(eight(near) + nine(far));
        inFrames("Point");
    }

    static void loopsReuseSpace() {
        Point previous = null;
        long sum = 0;
        for (int i = 0; i < 20_000; i++) {
            Point point = new Point(i, previous == null ? 0 : previous.x);
            sum += point.size();
            if (i == 19_999) inFrames("Point Point");
            previous = point;
        }
        Point[] many = new Point[10];
        for (int i = 0; i < many.length; i++) many[i] = new Point(i, i);
        inFrames("Point Point[] Point Point Point Point");
        print(sum + many[0].x + many[9].x);
    }

    static void listsMoveToTheHeap() {
        Pair list = null;
        for (int i = 0; i < 50; i++) {
            list = new Pair(new int[] {i}, list);
            if (i == 1) inFrames("Pair int[] Pair int[]");
        }
        inFrames("");
        long digits = 0;
        for (; list != null; list = (Pair) list.second) digits = digits * 31 + ((int[]) list.first)[0];
        print(digits);
    }

    static void heapHoldersKeepTheirContentsOut() {
        Point before = new Point(1, 2);
        inFrames("Point");
        Point[] tooLarge = new Point[1000];
        Point after = new Point(3, 4);
        int[] unrelated = new int[1];
        tooLarge[0] = before;
        tooLarge[1] = after;
        inFrames("int[]");
        print(tooLarge[0].size() + tooLarge[1].size() + (tooLarge[0] == before ? 100 : 0));
    }

    static void deadObjectsKeepNothingAlive() {
        Object target = new Object();
        WeakReference<Object> weak = new WeakReference<>(target);
        Pair holder = new Pair(target, null);
        target = null;
        inFrames("Pair");
        System.gc();
        print(weak.get() == holder.first && weak.get() != null ? 1 : 0);
        holder = null;
        System.gc();
        print(weak.get() == null ? 1 : 0);
    }

    static void faultsDescribeFrameObjects() {
        Object point = new Point(1, 2);
        Object[] strings = new String[2];
        inFrames("Point String[]");
        for (int fault = 0; fault < 4; fault++) {
            try {
                if (fault == 0) strings[2] = null;
                if (fault == 1) strings[0] = point;
                if (fault == 2) print(((Pair) point) == null ? 0 : 1);
                if (fault == 3) print(new int[-fault].length);
            } catch (RuntimeException e) {
                System.out.println(e);
            }
        }
    }

    static void waitsForClasses() {
        for (int i = 0; i < 2; i++) {
            Point point = new Point(i, i);
            print(Late.sizeOf(point));
            inFrames(i == 0 ? "" : "Point");
        }
    }

    static void loadsNothing() {
        Point point = new Point(1, 1);
        if (no) Never.take(point);
        inFrames("");
    }

    /** Wants more room than the frame objects of a thread have. */
    static long recurse(int left) {
        long[] ballast = new long[60];
        ballast[left % 60] = left;
        return left == 0 ? 0 : recurse(left - 1) + ballast[left % 60];
    }
}
