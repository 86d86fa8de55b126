// Misuses Unsafe in the way that its argument names. It goes through reflection, so that it compiles for any release.
import java.lang.reflect.Field;

public class Misuse {
    Object reference;

    public static void main(String[] args) throws Exception {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        Field instance = type.getDeclaredField("theUnsafe");
        instance.setAccessible(true);
        Object unsafe = instance.get(null);
        var free = type.getMethod("freeMemory", long.class);
        var putInt = type.getMethod("putInt", Object.class, long.class, int.class);
        long block = (long) type.getMethod("allocateMemory", long.class).invoke(unsafe, 16);
        long field = (long) type.getMethod("objectFieldOffset", Field.class).invoke(unsafe, Misuse.class.getDeclaredField("reference"));
        if (args[0].endsWith("free")) free.invoke(unsafe, block);
        switch (args[0]) {
            case "overrun" -> putInt.invoke(unsafe, null, block + 14, 1);
            case "use-after-free" -> putInt.invoke(unsafe, null, block, 1);
            case "double-free" -> free.invoke(unsafe, block);
            case "forged-reference" -> putInt.invoke(unsafe, new Misuse(), field, 12345);
            default -> putInt.invoke(unsafe, new Misuse(), 64L, 1);
        }
    }
}
