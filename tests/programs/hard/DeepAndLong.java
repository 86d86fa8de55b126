// options: -Xss16m -Xmx256m
// A collection under 50,000 frames, a list of millions of nodes, and arrays near the largest length.
public class DeepAndLong {
    static class Node {
        Node next;
    }

    static long descend(int depth) {
        int[] own = {depth};
        if (depth == 0) System.gc();
        return (depth == 0 ? 0 : descend(depth - 1)) + own[0];
    }

    public static void main(String[] args) {
        System.out.println(descend(50_000));
        Node head = null;
        for (int i = 0; i < 2_000_000; i++) {
            Node node = new Node();
            node.next = head;
            head = node;
        }
        System.gc();
        int length = 0;
        for (Node node = head; node != null; node = node.next) length++;
        System.out.println(length);
        for (int size : new int[] {Integer.MAX_VALUE, Integer.MAX_VALUE - 8, -1}) {
            try {
                System.out.println(new long[size].length);
            } catch (OutOfMemoryError | NegativeArraySizeException e) {
                System.out.println(e);
            }
        }
        try {
            System.out.println(new int[0][-2].length);
        } catch (NegativeArraySizeException e) {
            System.out.println(e);
        }
    }
}
