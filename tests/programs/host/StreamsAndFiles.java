// java.io's streams and File, with the exceptions and messages of their failures.
import java.io.*;
import java.nio.file.Files;
import java.util.*;
import java.util.concurrent.Callable;

public class StreamsAndFiles {
    static File root;

    static void show(String what, Callable<Object> action) {
        Object result;
        try {
            result = action.call();
        } catch (Exception e) {
            result = e;
        }
        System.out.println(what + ": " + String.valueOf(result).replace(root.getPath(), "ROOT"));
    }

    public static void main(String[] args) throws Exception {
        root = Files.createTempDirectory("streams").toFile().getCanonicalFile();
        File file = new File(root, "caf\u00e9 1.txt"), folder = new File(root, "a/b");
        show("missing", () -> new FileInputStream(file));
        show("folder as a file", () -> new FileInputStream(root));
        show("folder for output", () -> new FileOutputStream(root));
        show("create", () -> List.of(file.createNewFile(), file.createNewFile()));
        show("create in no folder", () -> new File(folder, "x").createNewFile());
        show("below a file", () -> new FileOutputStream(new File(file, "x")));

        FileOutputStream out = new FileOutputStream(file);
        out.write('h');
        out.write("hello world".getBytes(), 1, 10);
        out.getFD().sync();
        show("write out of bounds", () -> { out.write(new byte[2], 1, 2); return 0; });
        out.close();
        out.close();
        show("write when closed", () -> { out.write(1); return 0; });
        try (FileOutputStream more = new FileOutputStream(file, true)) {
            more.write(0x1FF);
        }

        FileInputStream in = new FileInputStream(file);
        show("read", () -> List.of(in.available(), in.read(), in.skip(5), new String(in.readNBytes(5)), in.read(), in.read()));
        show("past the end", () -> List.of(in.skip(10), in.available(), in.read(new byte[4]), in.read(new byte[0])));
        show("before the start", () -> in.skip(-100));
        show("read out of bounds", () -> in.read(new byte[2], -1, 1));
        in.close();
        show("read when closed", in::read);
        show("available when closed", in::available);
        show("standard input", () -> System.in.read());

        try (RandomAccessFile random = new RandomAccessFile(file, "rws")) {
            random.seek(20);
            random.writeLong(0x0102030405060708L);
            show("grown", () -> List.of(random.length(), random.getFilePointer()));
            random.setLength(22);
            show("cut", () -> List.of(random.length(), random.getFilePointer(), random.read()));
            random.seek(18);
            show("hole", random::readInt);
        }
        try (RandomAccessFile readOnly = new RandomAccessFile(file, "r")) {
            show("write to read-only", () -> { readOnly.write(1); return 0; });
        }

        show("folders", () -> List.of(folder.mkdir(), folder.mkdirs(), folder.isDirectory(), folder.isFile()));
        show("list", () -> new TreeSet<>(List.of(root.list())) + " " + file.list());
        show("time", () -> List.of(file.setLastModified(1_234_567_890_123L), file.lastModified(), file.length()));
        show("run", () -> List.of(file.canExecute(), file.setExecutable(true), file.canExecute(), file.setReadOnly()));
        show("permissions", () -> new TreeSet<>(Files.getPosixFilePermissions(file.toPath())).first());
        File link = Files.createSymbolicLink(new File(root, "link").toPath(), folder.toPath()).toFile();
        show("canonical", () -> new File(link, "../b/./new/../other").getCanonicalPath());
        show("space", () -> root.getTotalSpace() >= root.getFreeSpace() && root.getFreeSpace() >= root.getUsableSpace());
        File moved = new File(folder, "moved");
        show("move", () -> List.of(file.renameTo(moved), file.exists(), file.length(), file.lastModified()));
        show("delete", () -> List.of(folder.delete(), moved.delete(), link.delete(), folder.delete(), moved.delete()));
        show("clean", () -> new File(root, "a").delete() && root.delete());
    }
}
