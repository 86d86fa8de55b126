// An object that cannot escape may live in its frame, and end with the call.
// options: --stack-allocation
import jvmem.Show;

public class StackAllocation {
    static Point origin = new Point(0, 0);

    public static void main(String[] args) {
        int square = measure();
        Show.areas("The frame has gone, and its objects with it: no collection was needed", "stack heap");

        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            Point step = new Point(i, 1);
            sum += step.x * step.y;
        }
        Show.areas("Ten thousand Points later the heap has none of them: each took the place of the last", "stack heap");
        System.out.println("the square of the distance: " + square);
        System.out.println("the sum of the steps: " + sum);
    }

    static int measure() {
        Point near = new Point(3, 4);
        Point published = new Point(6, 8);
        Point[] ends = {near, published};
        origin = published;
        Show.areas("near and ends cannot escape, so they are in the frame; published is stored in a static", "stack");
        int dx = ends[1].x - ends[0].x, dy = ends[1].y - ends[0].y;
        return dx * dx + dy * dy;
    }
}

class Point {
    final int x, y;

    Point(int x, int y) {
        this.x = x;
        this.y = y;
    }
}
