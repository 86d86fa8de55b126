import java.util.*;

/** Holds ORDERS orders in a map and a list of LINKS nodes until its standard input ends, to be dumped with jcmd. */
public class Big {
    static class Order { long id; boolean open; String name; ArrayList<Object> items = new ArrayList<>(); }
    static class Node { Node next; int v; }

    static Map<Integer, Order> orders = new HashMap<>();
    static Node head;

    public static void main(String[] args) throws Exception {
        int orderCount = Integer.parseInt(args[0]), links = Integer.parseInt(args[1]);
        for (int i = 0; i < orderCount; i++) {
            Order order = new Order();
            order.id = i;
            order.name = "customer-" + i % 1000;
            order.items.add(orders.get(i / 2));
            orders.put(i, order);
        }
        for (int i = 0; i < links; i++) {
            Node node = new Node();
            node.next = head;
            node.v = i;
            head = node;
        }
        System.out.println("ready");
        System.in.read();
    }
}
