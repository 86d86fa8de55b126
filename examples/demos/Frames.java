// Each call has a frame of its own, with local variables and an operand stack.
import jvmem.Show;

public class Frames {
    public static void main(String[] args) {
        String label = "3! = ";
        long result = factorial(3);
        Show.areas("The calls have returned, and their frames are gone", "pc stack");
        System.out.println(label + result);
    }

    static long factorial(int n) {
        if (n == 1) {
            Show.areas("Three calls deep: each caller holds its n on its operand stack", "pc stack");
            return 1;
        }
        return n * factorial(n - 1);
    }
}
