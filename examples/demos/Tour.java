// All seven areas at one moment of a small program.
import java.nio.ByteBuffer;
import jvmem.Show;

public class Tour {
    static final Object lock = new Object();
    static boolean waiting, finished;

    public static void main(String[] args) throws Exception {
        Thread waiter = new Waiter();
        synchronized (lock) {
            waiter.start();
            while (!waiting) lock.wait();
        }

        // A native method, which calls back into Java to run the initialiser of Shop.
        Class.forName("Shop");

        synchronized (lock) {
            finished = true;
            lock.notifyAll();
        }
        waiter.join();
        System.out.println(Shop.special.name + " costs " + Shop.till.getInt(0));
    }
}

class Shop {
    static final ByteBuffer till = ByteBuffer.allocateDirect(4096);
    static final Item special = stock("tea", 3);

    static Item stock(String name, int price) {
        Item item = new Item(name, price);
        till.putInt(0, price);
        Show.areas("Inside the initialiser of Shop", "pc stack native heap methods pool direct", item);
        return item;
    }
}

class Item {
    final String name;
    final int price;

    Item(String name, int price) {
        this.name = name;
        this.price = price;
    }
}

class Waiter extends Thread {
    Waiter() { super("waiter"); }

    public void run() {
        synchronized (Tour.lock) {
            Tour.waiting = true;
            Tour.lock.notifyAll();
            try {
                while (!Tour.finished) Tour.lock.wait();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
