// With direct pointers, a move rewrites every reference to the object.
// options: --references direct -XX:-UseTLAB
import jvmem.Show;

public class MovingDirect {
    public static void main(String[] args) {
        // Clears away what the start has left, so that the garbage below is all there is.
        Node.class.getName();
        System.gc();

        Node garbage = new Node(0, null);
        Node tail = new Node(2, null);
        Node head = new Node(1, tail);
        garbage = null;

        Show.areas("Before: garbage lies below tail, and head.next holds the address of tail", "map", tail, head);
        System.gc();
        Show.areas("After: both have slid down, and head.next has been rewritten", "map", tail, head);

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
