// Serialization runs unverified accessors; service loaders and resource bundles walk the modules.
import java.io.*;
import java.time.*;
import java.util.*;
import java.util.function.Supplier;

public class SerializationAndServices {
    static class Base {
        int constructed = 1;
    }

    static class Data extends Base implements Serializable {
        transient int skipped = 5;
        Map<String, List<Object>> map = new TreeMap<>();
        Data self = this;
    }

    record Point(int x, double y) implements Serializable {}

    public static int twice(int x) {
        return 2 * x;
    }

    public static void main(String[] args) throws Exception {
        Data data = new Data();
        data.constructed = 9;
        data.map.put("é", List.of(1L, Duration.ofHours(2), new Point(1, 2), DayOfWeek.MONDAY));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(data);
            out.writeObject((Supplier<String> & Serializable) () -> "lambda");
        }
        ObjectInputStream in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()));
        Data copy = (Data) in.readObject();
        System.out.println(copy.constructed + " " + copy.skipped + " " + copy.map + " " + (copy.self == copy));
        System.out.println(((Supplier<?>) in.readObject()).get());

        int sum = 0;
        for (int i = 0; i < 40; i++) sum += (int) SerializationAndServices.class.getMethod("twice", int.class).invoke(null, (short) i);
        System.out.println(sum);
        System.out.println(ServiceLoader.load(java.nio.file.spi.FileSystemProvider.class).stream().map(p -> p.type().getSimpleName()).sorted().toList());
        System.out.println(String.format(Locale.GERMANY, "%,.2f", 1234567.891) + " " + java.sql.Date.valueOf("2020-02-29").toLocalDate());
        try {
            Class.forName("jdk.internal.misc.VM").getMethod("isBooted").invoke(null);
        } catch (IllegalAccessException e) {
            System.out.println("not exported");
        }
    }
}
