import java.util.*;
import java.util.concurrent.*;
import java.util.concurrent.atomic.LongAdder;

/** Holds objects of many shapes until its standard input ends. */
public class Held {
    static class Base { byte b; Object o; }
    static class Order extends Base { long id; boolean open; String name; List<Object> items = new ArrayList<>(); }
    static class Worker extends Thread { short s; }

    static final Map<Integer, Order> orders = new HashMap<>();
    static final List<Object> others = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 3000; i++) {
            Order order = new Order();
            order.name = new String("customer" + i % 10);
            order.items.add(new short[i % 37]);
            order.o = new Order[i % 5];
            orders.put(i, order);
        }
        ForkJoinPool pool = new ForkJoinPool(1);
        pool.submit(() -> {}).get();
        Runnable lambda = () -> System.out.println(pool);
        Collections.addAll(others, new Worker(), pool, lambda, new LongAdder(), new Exchanger<>(), new long[3][3]);
        System.out.println("ready");
        System.in.read();
    }
}
