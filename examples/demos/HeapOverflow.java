// Reachable objects fill the heap. Once they are let go, there is room again.
// options: -Xmx4m
import jvmem.Show;

public class HeapOverflow {
    static Chunk kept;

    public static void main(String[] args) {
        kept = new Chunk(null);
        Show.areas("One chunk, which holds 64 KiB", "heap");
        try {
            while (true) kept = new Chunk(kept);
        } catch (OutOfMemoryError e) {
            // Even to say so takes a little room.
            kept = kept.previous;
            Show.areas("Full: a collection frees nothing that is reachable", "heap");
            kept = null;
            System.out.println("caught " + e);
        }

        System.gc();
        kept = new Chunk(null);
        Show.areas("The chain has been let go and collected", "heap");
        System.out.println("allocated " + kept.bytes.length + " bytes again");
    }
}

class Chunk {
    final byte[] bytes = new byte[64 * 1024];
    final Chunk previous;

    Chunk(Chunk previous) { this.previous = previous; }
}
