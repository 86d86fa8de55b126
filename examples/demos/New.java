// What `new` does: load the class, find room, zero it, write the header, run the constructors.
import jvmem.Show;

public class New {
    public static void main(String[] args) {
        System.out.println("before new");
        Show.areas("Point is only a name in the constant pool", "pool methods");
        Point point = new Point(3, 4);
        Show.areas("Point is loaded, the name is resolved, and the fields are set", "pool methods", point);
        System.out.println("after new: " + point.describe());
    }
}

abstract class Shape {
    boolean visible;

    Shape() {
        Show.areas("The constructors have only just begun: a header, then zeroes", "stack", this);
        System.out.println("in the constructor of Shape: " + describe());
        visible = true;
    }

    abstract String describe();
}

class Point extends Shape {
    static {
        System.out.println("Point is initialised");
    }

    int x;
    long y;

    Point(int x, long y) {
        this.x = x;
        this.y = y;
    }

    String describe() { return "x=" + x + " y=" + y + " visible=" + visible; }
}
