// java.nio.file on the default file system and on the JDK's image.
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.*;
import static java.nio.file.StandardWatchEventKinds.ENTRY_CREATE;

import java.net.URI;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.time.Instant;
import java.util.*;
import java.util.concurrent.Callable;

public class PathsAndAttributes {
    static Path root;

    static void show(String what, Callable<Object> action) {
        Object result;
        try {
            result = action.call();
        } catch (Exception e) {
            result = e;
        }
        System.out.println(what + ": " + String.valueOf(result).replace(root.toString(), "ROOT"));
    }

    public static void main(String[] args) throws Exception {
        root = Files.createTempDirectory("nio").toRealPath();
        Path folder = root.resolve("a/b"), file = folder.resolve("\u00fcber.bin"), copy = root.resolve("copy");
        Path link = root.resolve("link");
        byte[] bytes = new byte[300_000];
        new Random(1).nextBytes(bytes);
        show("missing", () -> Files.size(file));
        show("folders", () -> Files.createDirectories(folder));
        show("write", () -> Files.size(Files.write(file, bytes)));
        show("exists already", () -> Files.createFile(file));
        show("not a folder", () -> Files.list(file));
        show("not empty", () -> Files.deleteIfExists(folder));
        show("read a folder", () -> Files.readAllBytes(folder));
        show("not a link", () -> Files.readSymbolicLink(file));
        show("tests", () -> List.of(Files.exists(file), Files.notExists(copy), Files.isDirectory(folder),
                Files.isRegularFile(file), Files.isReadable(file), Files.isExecutable(file)));

        FileTime time = FileTime.from(Instant.parse("2001-02-03T04:05:06.789Z"));
        show("time", () -> Files.getLastModifiedTime(Files.setLastModifiedTime(file, time)));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-x--x"));
        show("copy", () -> Files.mismatch(file, Files.copy(file, copy, COPY_ATTRIBUTES)));
        PosixFileAttributes copied = Files.readAttributes(copy, PosixFileAttributes.class);
        show("attributes", () -> copied.lastModifiedTime() + " " + PosixFilePermissions.toString(copied.permissions()));
        show("owner", () -> Files.getOwner(Files.setOwner(copy, copied.owner())).equals(copied.owner()));
        UserPrincipalLookupService users = root.getFileSystem().getUserPrincipalLookupService();
        show("user", () -> users.lookupPrincipalByName("root") + " " + users.lookupPrincipalByGroupName("root"));
        show("no such user", () -> users.lookupPrincipalByName("no such user"));
        show("link", () -> Files.readSymbolicLink(Files.createSymbolicLink(link, Path.of("a/b"))));
        show("through the link", () -> List.of(link.toRealPath(), Files.isDirectory(link), Files.isDirectory(link, NOFOLLOW_LINKS)));
        Files.getFileAttributeView(link, BasicFileAttributeView.class, NOFOLLOW_LINKS).setTimes(time, time, null);
        show("link's time", () -> Files.getLastModifiedTime(link, NOFOLLOW_LINKS));
        show("hard link", () -> Files.getAttribute(Files.createLink(root.resolve("hard"), file), "unix:nlink"));
        show("same", () -> List.of(Files.isSameFile(root.resolve("hard"), file), Files.isSameFile(copy, file)));
        show("move onto", () -> Files.move(copy, file));
        show("move", () -> Files.move(copy, folder.resolve("moved"), ATOMIC_MOVE));
        try (var listing = (SecureDirectoryStream<Path>) Files.newDirectoryStream(folder)) {
            listing.move(Path.of("moved"), listing, Path.of("again"));
            show("relative", () -> listing.getFileAttributeView(Path.of("again"), BasicFileAttributeView.class).readAttributes().size());
            listing.deleteFile(Path.of("again"));
        }
        show("store", () -> Files.getFileStore(root).getTotalSpace() == root.toFile().getTotalSpace());

        try (WatchService watcher = root.getFileSystem().newWatchService()) {
            root.register(watcher, ENTRY_CREATE);
            Files.createFile(root.resolve("watched"));
            show("watch", () -> watcher.take().pollEvents().get(0).context());
        }
        try (var tree = Files.walk(root)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) show("delete " + root.relativize(path), () -> Files.deleteIfExists(path));
        }
        show("image", () -> Files.readAllBytes(Path.of(URI.create("jrt:/java.base/java/lang/Object.class")))[0]);
        show("resource", () -> Object.class.getResourceAsStream("String.class").read());
    }
}
