// Every class takes room in the method area, until there is none for the next.
// options: -XX:MaxMetaspaceSize=512k
import jvmem.Show;

public class MetaspaceOverflow {
    public static void main(String[] args) {
        // Whatever runs after the overflow must have been loaded before it.
        Class<?>[] elements = {int.class, long.class, byte.class, char.class, short.class, float.class, double.class};
        report("making classes until there is a ", OutOfMemoryError.class.getName());
        Show.areas("At the start", "methods");

        try {
            for (Class<?> type : elements) {
                // int[], int[][], int[][][] and so on are each a class, up to 255 dimensions.
                for (int dimensions = 1; dimensions <= 255; dimensions++) type = type.arrayType();
            }
            report("there was ", "room for all");
        } catch (OutOfMemoryError e) {
            Show.areas("Full: each array class has taken its share", "methods");
            report("out of memory in: ", e.getMessage());
        }
    }

    static void report(String what, String detail) { System.out.println(what + detail); }
}
