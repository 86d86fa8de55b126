// A collection moves objects. With direct pointers it must rewrite every reference to them.
// options: --references direct
import jvmem.Show;

public class MovingDirect {
    static byte[] garbage;

    public static void main(String[] args) {
        garbage = new byte[256];
        Node tail = new Node(2, null);
        Node head = new Node(1, tail);
        garbage = null;

        Show.areas("Before: head.next holds the address of tail", "map", head, tail);
        System.gc();
        Show.areas("After: both have moved, and head.next has been rewritten", "map", head, tail);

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
