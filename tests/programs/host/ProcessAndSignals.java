// The process's environment and identity, addresses as values, and a signal that ends the program through its hooks.
import java.net.*;
import java.security.SecureRandom;
import java.time.*;
import java.util.*;
import java.util.concurrent.SynchronousQueue;
import sun.misc.Signal;

public class ProcessAndSignals {
    public static void main(String[] args) throws Exception {
        System.out.println(System.getenv("TZ") + " " + System.getenv("NO SUCH NAME") + " " + ZoneId.systemDefault());
        System.out.println(ZonedDateTime.ofInstant(Instant.EPOCH, ZoneId.of("Asia/Kolkata")));
        ProcessHandle self = ProcessHandle.current();
        System.out.println(List.of(self.isAlive(), self.parent().get().children().anyMatch(self::equals), self.children().count()));
        System.out.println(List.of(self.info().arguments().get()).contains("ProcessAndSignals") && self.info().startInstant().isPresent());
        System.out.println(new SecureRandom().nextLong() != new SecureRandom().nextLong());
        System.out.println(UUID.randomUUID().version());
        System.out.println(InetAddress.getByName("192.0.2.1") + " " + new URL("file:/a/b").equals(new URL("file:/a/b")));

        for (String name : List.of("NOPE", "KILL")) {
            try {
                Signal.handle(new Signal(name), signal -> {});
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }
        SynchronousQueue<String> handled = new SynchronousQueue<>();
        Signal.handle(new Signal("USR1"), signal -> {
            while (!handled.offer(signal + " in " + Thread.currentThread().getName())) Thread.yield();
        });
        Signal.raise(new Signal("USR1"));
        System.out.println(handled.take());

        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Signal.raise(new Signal("TERM"));
        Thread.currentThread().join();
    }
}
