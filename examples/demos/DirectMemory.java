// A direct buffer is a small object in the heap that owns bytes outside it.
// options: -XX:MaxDirectMemorySize=1m
import java.nio.ByteBuffer;
import jvmem.Show;

public class DirectMemory {
    static ByteBuffer buffer;

    public static void main(String[] args) {
        buffer = ByteBuffer.allocateDirect(768 * 1024);
        buffer.putInt(0, 0xCAFEBABE);
        Show.areas("The heap holds only the address of the 768 KiB", "heap direct", buffer);
        System.out.println("read back: " + Integer.toHexString(buffer.getInt(0)));

        try {
            buffer.get(buffer.capacity());
        } catch (IndexOutOfBoundsException e) {
            System.out.println("reading past the end is refused");
        }

        // The next buffer fits only once this one has been collected and its cleaner has run.
        buffer = null;
        buffer = ByteBuffer.allocateDirect(512 * 1024);
        Show.areas("The first block has been freed to make room for the second", "direct");
        System.out.println("a new buffer starts as " + buffer.getInt(0));
    }
}
