// File channels with their locks and mappings, and pipes between threads.
import static java.nio.channels.FileChannel.MapMode.*;
import static java.nio.file.StandardOpenOption.*;

import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;

public class ChannelsAndPipes {
    static void show(String what, Callable<Object> action) {
        try {
            System.out.println(what + ": " + action.call());
        } catch (Exception e) {
            System.out.println(what + ": " + e);
        }
    }

    static ByteBuffer text(String text) {
        return ByteBuffer.wrap(text.getBytes());
    }

    static Thread start(Runnable task) {
        Thread thread = new Thread(task);
        thread.start();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        files();
        pipes();
        selector();
    }

    static void files() throws Exception {
        Path path = Files.createTempFile("channel", null), other = Files.createTempFile("channel", null);
        try (FileChannel file = FileChannel.open(path, READ, WRITE); FileChannel copy = FileChannel.open(other, READ, WRITE)) {
            show("gather", () -> file.write(new ByteBuffer[] {text("one "), text(""), text("two three")}));
            show("write at", () -> List.of(file.write(text("TWO"), 4), file.position()));
            ByteBuffer[] parts = {ByteBuffer.allocateDirect(4), ByteBuffer.allocate(3), ByteBuffer.allocate(50)};
            show("scatter", () -> List.of(file.position(0).read(parts), new String(parts[1].array()), file.read(parts)));
            show("read at the end", () -> file.read(ByteBuffer.allocate(1), 100));
            show("truncate", () -> List.of(file.truncate(7).size(), file.position()));
            file.force(true);

            MappedByteBuffer shared = file.map(READ_WRITE, 5000, 10_000), own = file.map(PRIVATE, 0, 7);
            shared.putLong(9992, 42);
            shared.force();
            own.put(0, (byte) 'X');
            show("mapped", () -> List.of(file.size(), file.map(READ_ONLY, 14_992, 8).load().getLong(), shared.load().isLoaded()));
            show("private", () -> (char) own.get(0) + " " + (char) Files.readAllBytes(path)[0]);
            show("empty mapping", () -> file.map(READ_ONLY, 0, 0).capacity());
            show("transfer to", () -> List.of(file.transferTo(0, 100_000, copy), Files.mismatch(path, other)));
            show("transfer from", () -> List.of(copy.transferFrom(file.position(4), 15_000, 3), copy.size()));

            FileLock lock = file.lock(0, 10, false);
            show("overlap", () -> file.tryLock(5, 10, true));
            lock.release();
            show("lock again", () -> file.tryLock().isValid());
        }
        Files.delete(path);
        Files.delete(other);
    }

    static void pipes() throws Exception {
        Pipe pipe = Pipe.open();
        Thread writer = start(() -> show("wrote more than a pipe holds", () -> pipe.sink().write(ByteBuffer.allocate(1 << 20))));
        ByteBuffer all = ByteBuffer.allocateDirect(1 << 20);
        while (all.hasRemaining()) pipe.source().read(all);
        writer.join();
        pipe.source().configureBlocking(false);
        show("nothing yet", () -> pipe.source().read(all.clear()));
        pipe.source().configureBlocking(true);
        pipe.sink().close();
        show("end", () -> pipe.source().read(all));

        Pipe closed = Pipe.open();
        Thread reader = start(() -> show("closed meanwhile", () -> {
            try {
                return closed.source().read(all);
            } catch (ClosedChannelException e) {
                return "closed";
            }
        }));
        Thread.sleep(30);
        closed.source().close();
        reader.join();
        show("no reader", () -> closed.sink().write(text("x")));

        Pipe interrupted = Pipe.open();
        reader = start(() -> show("interrupted", () -> interrupted.source().read(all)));
        Thread.sleep(30);
        reader.interrupt();
        reader.join();
    }

    static void selector() throws Exception {
        Pipe pipe = Pipe.open();
        try (Selector selector = Selector.open()) {
            SelectionKey key = pipe.source().configureBlocking(false).register(selector, SelectionKey.OP_READ);
            show("idle", () -> List.of(selector.selectNow(), selector.select(20)));
            start(selector::wakeup);
            show("woken", selector::select);
            FutureTask<Integer> write = new FutureTask<>(() -> pipe.sink().write(text("x")));
            start(write);
            show("ready", () -> List.of(selector.select(), key.isReadable(), write.get()));
        }
    }
}
