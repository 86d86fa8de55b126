package conform;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** Defines its own copy of the named classes of the case, and leaves the others to the application's loader. */
public class Loader extends ClassLoader {
    private final String[] own;

    public Loader(String... own) { this.own = own; }

    public static byte[] bytesOf(String name) {
        try (InputStream in = getSystemResourceAsStream(name.replace('.', '/') + ".class")) {
            return in.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    public Class<?> define(String name, byte[] bytes) { return defineClass(name, bytes, 0, bytes.length); }

    /** An instance of a public class, as this loader knows it. */
    public Object make(String name) throws ReflectiveOperationException {
        return loadClass(name).getConstructor().newInstance();
    }

    protected synchronized Class<?> loadClass(String name, boolean link) throws ClassNotFoundException {
        if (!Arrays.asList(own).contains(name)) return super.loadClass(name, link);
        Class<?> known = findLoadedClass(name);
        return known != null ? known : define(name, bytesOf(name));
    }
}
