import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;

/** Runs the Main of each folder in a loader of its own, and prints a line of "=" after each. */
public final class Batch {
    public static void main(String[] folders) throws Exception {
        for (String folder : folders) {
            // A JVM with no class loaders ends here, and then gets the programs one at a time.
            ClassLoader loader = new URLClassLoader(new URL[] {new File(folder).toURI().toURL()}, null);
            try {
                loader.loadClass("Main").getMethod("main", String[].class).invoke(null, (Object) new String[0]);
            } catch (Throwable thrown) {
                System.out.println(thrown.getCause() == null ? thrown : thrown.getCause());
            }
            System.out.println("=");
        }
    }
}
