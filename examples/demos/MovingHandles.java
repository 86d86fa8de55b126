// With handles, a move rewrites only the object's entry in the handle pool.
// options: --references handles -XX:-UseTLAB
import jvmem.Show;

public class MovingHandles {
    public static void main(String[] args) {
        // Clears away what the start has left, so that the garbage below is all there is.
        Node.class.getName();
        System.gc();

        Node garbage = new Node(0, null);
        Node tail = new Node(2, null);
        Node head = new Node(1, tail);
        garbage = null;

        Show.areas("Before: garbage lies below tail, and head.next holds the handle of tail", "map", tail, head);
        System.gc();
        Show.areas("After: both have slid down, and their handles say so; head.next is as it was", "map", tail, head);

        System.out.println("head.next == tail: " + (head.next == tail));
        System.out.println("values: " + head.value + ", " + head.next.value);
    }
}

class Node {
    final int value;
    final Node next;

    Node(int value, Node next) {
        this.value = value;
        this.next = next;
    }
}
