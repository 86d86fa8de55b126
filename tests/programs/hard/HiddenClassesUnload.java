// options: -XX:MaxMetaspaceSize=24m
// A hidden class dies alone, and not while an instance, an array, a handle or a stack trace needs it.
import java.io.InputStream;
import java.lang.invoke.*;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;

public class HiddenClassesUnload {
    static Object holder;

    static Class<?> define(byte[] bytes) throws Exception {
        return MethodHandles.lookup().defineHiddenClass(bytes, true).lookupClass();
    }

    static WeakReference<Class<?>> hold(byte[] bytes, int how) throws Exception {
        Class<?> type = define(bytes);
        holder = switch (how) {
            case 0 -> type.getConstructor().newInstance();
            case 1 -> Array.newInstance(type, 1, 1);
            default -> MethodHandles.lookup().findStatic(type, "answer", MethodType.methodType(int.class));
        };
        return new WeakReference<>(type);
    }

    static boolean gone(WeakReference<?> reference) {
        for (int i = 0; i < 3 && reference.get() != null; i++) System.gc();
        return reference.get() == null;
    }

    public static void main(String[] args) throws Throwable {
        byte[] bytes;
        try (InputStream in = HiddenClassesUnload.class.getResourceAsStream("HiddenTemplate.class")) {
            bytes = in.readAllBytes();
        }
        for (int how = 0; how < 3; how++) {
            WeakReference<Class<?>> type = hold(bytes, how);
            System.out.print("held: gone " + gone(type));
            if (holder instanceof MethodHandle handle) System.out.print(", answer " + (int) handle.invokeExact());
            holder = null;
            System.out.println(how < 2 ? "; dropped: gone " + gone(type) : "");
        }
        for (int i = 0; i < 20_000; i++) define(bytes);
        System.out.println("room for all");
    }
}

class HiddenTemplate {
    static int[] table = new int[100];

    public HiddenTemplate() {}

    static int answer() {
        return table.length;
    }
}
