// Endless recursion fills a thread's stack. The error can be caught.
// options: -Xss256k
import jvmem.Show;

public class StackOverflow {
    static int deepest;
    static boolean shown;

    public static void main(String[] args) {
        try {
            descend(1);
        } catch (StackOverflowError e) {
            Show.areas("The error has unwound every frame of descend", "stack");
            System.out.println("caught " + e);
        }
        System.out.println("more than 100 calls deep: " + (deepest > 100));
    }

    static void descend(int depth) {
        deepest = depth;
        if (depth == 3) Show.areas("On the way down: each call takes a frame", "stack");
        try {
            descend(depth + 1);
        } catch (StackOverflowError e) {
            // Even the picture takes a frame. If that overflows too, the caller tries.
            if (!shown) Show.areas("Full: the next call has thrown StackOverflowError", "stack");
            shown = true;
            throw e;
        }
    }
}
