package jdk.internal.misc;

import java.lang.ref.Cleanup;

/** The block behind one direct buffer, and the count of all such blocks against -XX:MaxDirectMemorySize. */
public final class DirectMemory implements Runnable {
    public static long limit;
    private static long reserved;

    private final int size;
    private long address;

    private DirectMemory(int size) { this.size = size; }

    /** Returns the address of zeroed bytes that are freed once the owner has been collected. */
    public static long allocate(Object owner, int size) {
        DirectMemory block = new DirectMemory(size);
        reserve(size);
        try {
            Unsafe unsafe = Unsafe.getUnsafe();
            block.address = unsafe.allocateMemory(Math.max(size, 1));
            unsafe.setMemory(block.address, Math.max(size, 1), (byte) 0);
            Cleanup.prompt(owner, block);
            return block.address;
        } catch (Error e) {
            block.run();
            throw e;
        }
    }

    /** One thread at a time, so that no other takes the room that this one's collection has made. */
    private static void reserve(int size) {
        synchronized (Unsafe.class) {
            if (count(size)) return;
            System.gc();
            Cleanup.runPrompt();
            if (count(size)) return;
            throw new OutOfMemoryError("Cannot reserve " + size + " bytes of direct buffer memory (allocated: "
                    + reserved + ", limit: " + limit + ")");
        }
    }

    private static synchronized boolean count(long change) {
        if (change > limit - reserved) return false;
        reserved += change;
        return true;
    }

    /** Frees the block. */
    public void run() {
        if (address != 0) Unsafe.getUnsafe().freeMemory(address);
        count(-size);
    }
}
