// Direct memory has its own limit, and runs out while the heap is nearly empty.
// options: -XX:MaxDirectMemorySize=1m
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import jvmem.Show;

public class DirectOverflow {
    static final List<ByteBuffer> kept = new ArrayList<>();

    public static void main(String[] args) {
        try {
            while (true) kept.add(ByteBuffer.allocateDirect(256 * 1024));
        } catch (OutOfMemoryError e) {
            Show.areas("Direct memory is full, and the heap is not", "heap direct");
            System.out.println("after " + kept.size() + " buffers, caught " + e);
        }

        kept.clear();
        kept.add(ByteBuffer.allocateDirect(256 * 1024));
        Show.areas("The old buffers have been collected, and their bytes freed", "direct");
        System.out.println("allocated " + kept.get(0).capacity() + " bytes again");
    }
}
