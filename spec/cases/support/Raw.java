package conform;

import java.lang.reflect.Field;
import sun.misc.Unsafe;

/** The view of memory that HotSpot gives through sun.misc.Unsafe. */
public class Raw {
    public static final Unsafe UNSAFE;

    static {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            UNSAFE = (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    public static long offset(Class<?> type, String field) throws NoSuchFieldException {
        return UNSAFE.objectFieldOffset(type.getDeclaredField(field));
    }

    /** Prints such as `a@12 b@16`. */
    public static void offsets(Class<?> type, String... fields) throws NoSuchFieldException {
        StringBuilder line = new StringBuilder();
        for (String field : fields) line.append(field).append('@').append(offset(type, field)).append(' ');
        Out.print(line.toString().trim());
    }

    public static long markWord(Object object) { return UNSAFE.getLong(object, 0L); }
}
