package java.nio;

import java.lang.ref.Reference;
import jdk.internal.misc.DirectMemory;
import jdk.internal.misc.Unsafe;

/** Each access ends in a fence: else the buffer could be collected, and its bytes freed, in the middle of it. */
final class DirectByteBuffer extends ByteBuffer {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    /** The buffer whose collection frees the bytes. */
    private final DirectByteBuffer owner;

    DirectByteBuffer(int capacity) {
        super(capacity);
        owner = this;
        address = DirectMemory.allocate(this, capacity);
    }

    private DirectByteBuffer(DirectByteBuffer whole, int index, int capacity) {
        super(capacity);
        owner = whole.owner;
        address = whole.address + index;
    }

    long load(int index, int size) {
        long bits = switch (size) {
            case 1 -> UNSAFE.getByte(null, address + index);
            case 2 -> UNSAFE.getShort(null, address + index);
            case 4 -> UNSAFE.getInt(null, address + index);
            default -> UNSAFE.getLong(null, address + index);
        };
        Reference.reachabilityFence(this);
        return bits;
    }

    void store(int index, int size, long bits) {
        switch (size) {
            case 1 -> UNSAFE.putByte(null, address + index, (byte) bits);
            case 2 -> UNSAFE.putShort(null, address + index, (short) bits);
            case 4 -> UNSAFE.putInt(null, address + index, (int) bits);
            default -> UNSAFE.putLong(null, address + index, bits);
        }
        Reference.reachabilityFence(this);
    }

    void copyOut(int index, byte[] into, int at, int length) {
        UNSAFE.copyMemory(null, address + index, into, (long) Unsafe.ARRAY_BYTE_BASE_OFFSET + at, length);
        Reference.reachabilityFence(this);
    }

    void copyIn(int index, byte[] from, int at, int length) {
        UNSAFE.copyMemory(from, (long) Unsafe.ARRAY_BYTE_BASE_OFFSET + at, null, address + index, length);
        Reference.reachabilityFence(this);
    }

    ByteBuffer view(int index, int length) { return new DirectByteBuffer(this, index, length); }
    public boolean isDirect() { return true; }
}
