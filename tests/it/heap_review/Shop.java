import java.lang.ref.*;
import java.util.*;

// Two threads fill lists. classes/ is `javac -g` of 17 on this; wider/ has Link with a `long added` in place of its comment.
public class Shop {
    static class Base { int id; }
    static class Order extends Base { int id; String name; Order previous; }
    static class Link { Link next; double weight = 0.5; char mark = ' '; /* more */ }
    static class Filler implements Runnable {
        final List<Order> orders = new ArrayList<>();
        public void run() { for (int i = 0; i < 100; i++) add(orders, i); }
    }

    static final Map<String, Object> things = new HashMap<>();
    static Link head;

    static void add(List<Order> orders, int id) {
        Order order = new Order();
        order.id = id;
        order.name = new StringBuilder("order ").append(id % 10).toString();
        order.previous = id == 0 ? null : orders.get(id - 1);
        orders.add(order);
    }

    public static void main(String[] args) throws Exception {
        Filler first = new Filler(), second = new Filler();
        Thread thread = new Thread(second, "second");
        thread.start();
        first.run();
        thread.join();
        byte[] scratch = new byte[100_000];
        scratch[1] = 7;
        things.put("numbers", new int[] {1, -2, 0, 0});
        scratch = null;
        things.put("out", System.out);
        things.put("weak", new WeakReference<>(new Object()));
        things.put("text", "say \"\u00e9\u4e16\"\n\u001b");
        things.put("last", first.orders.get(99));
        for (int i = 0; i < 50; i++) {
            Link link = new Link();
            link.next = head;
            head = link;
        }
        for (List<long[]> hog = new ArrayList<>(); args.length == 1; ) hog.add(new long[1000]);
        if (args.length == 2) System.exit(Integer.parseInt(args[1]));
    }
}
