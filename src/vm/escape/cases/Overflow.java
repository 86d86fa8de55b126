/** Prints how deep it gets with an object in every frame. */
public class Overflow {
    static int depth;

    public static void main(String[] args) {
        try {
            descend();
        } catch (StackOverflowError e) {
            System.out.println(depth);
        }
    }

    static void descend() {
        int[] step = {1};
        depth += step[0];
        descend();
    }
}
