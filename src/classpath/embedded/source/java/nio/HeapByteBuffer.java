package java.nio;

final class HeapByteBuffer extends ByteBuffer {
    final byte[] bytes;
    private final int start;

    HeapByteBuffer(byte[] bytes, int start, int capacity) {
        super(capacity);
        this.bytes = bytes;
        this.start = start;
    }

    long load(int index, int size) {
        long bits = 0;
        while (size-- > 0) bits = bits << 8 | bytes[start + index + size] & 0xff;
        return bits;
    }

    void store(int index, int size, long bits) {
        for (int i = 0; i < size; i++) bytes[start + index + i] = (byte) (bits >> 8 * i);
    }

    void copyOut(int index, byte[] into, int at, int length) {
        System.arraycopy(bytes, start + index, into, at, length);
    }

    void copyIn(int index, byte[] from, int at, int length) {
        System.arraycopy(from, at, bytes, start + index, length);
    }

    ByteBuffer view(int index, int length) { return new HeapByteBuffer(bytes, start + index, length); }
    public boolean isDirect() { return false; }
}
