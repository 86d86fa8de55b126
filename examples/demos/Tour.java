// All seven areas at one moment of a small program.
import java.nio.ByteBuffer;
import jvmem.Show;

public class Tour implements Runnable {
    static boolean waiting, finished;

    public static void main(String[] args) throws Exception {
        startHelper();
        // A native method, which calls back into Java to run the initialiser of Shop.
        Class.forName("Shop");
        finish();
        System.out.println("takings: " + Shop.takings);
    }

    static synchronized void startHelper() throws InterruptedException {
        new Thread(new Tour(), "helper").start();
        while (!waiting) Tour.class.wait();
    }

    static synchronized void finish() {
        finished = true;
        Tour.class.notifyAll();
    }

    public void run() {
        synchronized (Tour.class) {
            waiting = true;
            Tour.class.notifyAll();
            try {
                while (!finished) Tour.class.wait();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}

class Shop {
    static final ByteBuffer till = ByteBuffer.allocateDirect(4096);
    static final int takings = 100 + sell(3);

    static int sell(int price) {
        till.putInt(0, price);
        Item item = new Item("tea", price);
        Show.areas("Here they are in a small, paused program.", "pc stack native heap methods pool direct", item);
        return item.price;
    }
}

class Item {
    final int price;
    final String name;

    Item(String name, int price) {
        this.name = name;
        this.price = price;
    }
}
