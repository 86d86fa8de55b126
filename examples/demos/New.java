// What new does: load the class, find room, zero it, write a header, construct.
import jvmem.Show;

public class New {
    public static void main(String[] args) {
        Show.areas("Point is only a name in the constant pool", "pool methods");
        Point point = new Point(3, 4);
        Show.areas("Point is loaded, the name is resolved, and the fields are set", "pool methods", point);
        point.print("after new: ");
    }
}

abstract class Shape {
    boolean visible;

    Shape() {
        Show.areas("The constructors have only just begun: a header, then zeroes", "stack", this);
        print("in the constructor of Shape: ");
        visible = true;
    }

    abstract String describe();

    void print(String when) { System.out.println(when + describe()); }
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
