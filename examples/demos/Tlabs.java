// Two threads allocate without a lock, each from a buffer of its own: a TLAB.
// options: -XX:+UseTLAB
import jvmem.Show;

public class Tlabs {
    static final int THREADS = 2, CELLS = 4;
    static final Cell[] cells = new Cell[THREADS * CELLS];
    static int made;

    public static void main(String[] args) throws InterruptedException {
        Thread even = new Maker(0), odd = new Maker(1);
        even.start();
        odd.start();
        even.join();
        odd.join();
        for (int i = 0; i < THREADS; i++) System.out.println("cell " + i + " was made by " + cells[i].maker);
        System.out.println(made + " cells in all");
    }

    /** The threads take turns, so the cells are made in the order of their numbers. */
    static synchronized void make(int number) throws InterruptedException {
        while (made < number) Tlabs.class.wait();
        cells[made++] = new Cell(number, Thread.currentThread().getName());
        if (made == cells.length) {
            Show.areas("The cells were made by turns, yet each thread's lie together", "map");
        }
        Tlabs.class.notifyAll();
        // A thread that ends gives its TLAB back, so both stay for the picture.
        while (number >= cells.length - THREADS && made < cells.length) Tlabs.class.wait();
    }
}

class Cell {
    final int number;
    final String maker;

    Cell(int number, String maker) {
        this.number = number;
        this.maker = maker;
    }
}

class Maker extends Thread {
    final int first;

    Maker(int first) {
        super(first == 0 ? "even" : "odd");
        this.first = first;
    }

    public void run() {
        try {
            for (int i = 0; i < Tlabs.CELLS; i++) Tlabs.make(first + i * Tlabs.THREADS);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
