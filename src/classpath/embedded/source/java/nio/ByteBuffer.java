package java.nio;

import java.util.Objects;

public abstract class ByteBuffer extends Buffer implements Comparable<ByteBuffer> {
    private boolean bigEndian = true;

    ByteBuffer(int capacity) { super(capacity); }

    public static ByteBuffer allocate(int capacity) { return wrap(new byte[checkCapacity(capacity)]); }
    public static ByteBuffer allocateDirect(int capacity) { return new DirectByteBuffer(checkCapacity(capacity)); }
    public static ByteBuffer wrap(byte[] bytes) { return new HeapByteBuffer(bytes, 0, bytes.length); }

    // A subclass moves 1, 2, 4 or 8 bytes, the lowest first, at an index that has been checked.
    abstract long load(int index, int size);
    abstract void store(int index, int size, long bits);
    abstract void copyOut(int index, byte[] into, int offset, int length);
    abstract void copyIn(int index, byte[] from, int offset, int length);
    abstract ByteBuffer view(int index, int length);

    private long ordered(long bits, int size) {
        return bigEndian && size > 1 ? Long.reverseBytes(bits) >> 64 - 8 * size : bits;
    }

    private long read(int index, int size) { return ordered(load(checkIndex(index, size), size), size); }
    private long read(int size) { return read(advance(size, false), size); }
    private ByteBuffer write(int size, long bits) { return write(advance(size, true), size, bits); }

    private ByteBuffer write(int index, int size, long bits) {
        store(checkIndex(index, size), size, ordered(bits, size));
        return this;
    }

    public byte get() { return (byte) read(1); }
    public char getChar() { return (char) read(2); }
    public short getShort() { return (short) read(2); }
    public int getInt() { return (int) read(4); }
    public long getLong() { return read(8); }
    public float getFloat() { return Float.intBitsToFloat(getInt()); }
    public double getDouble() { return Double.longBitsToDouble(getLong()); }

    public byte get(int index) { return (byte) read(index, 1); }
    public char getChar(int index) { return (char) read(index, 2); }
    public short getShort(int index) { return (short) read(index, 2); }
    public int getInt(int index) { return (int) read(index, 4); }
    public long getLong(int index) { return read(index, 8); }
    public float getFloat(int index) { return Float.intBitsToFloat(getInt(index)); }
    public double getDouble(int index) { return Double.longBitsToDouble(getLong(index)); }

    public ByteBuffer put(byte value) { return write(1, value); }
    public ByteBuffer putChar(char value) { return write(2, value); }
    public ByteBuffer putShort(short value) { return write(2, value); }
    public ByteBuffer putInt(int value) { return write(4, value); }
    public ByteBuffer putLong(long value) { return write(8, value); }
    public ByteBuffer putFloat(float value) { return putInt(Float.floatToRawIntBits(value)); }
    public ByteBuffer putDouble(double value) { return putLong(Double.doubleToRawLongBits(value)); }

    public ByteBuffer put(int index, byte value) { return write(index, 1, value); }
    public ByteBuffer putChar(int index, char value) { return write(index, 2, value); }
    public ByteBuffer putShort(int index, short value) { return write(index, 2, value); }
    public ByteBuffer putInt(int index, int value) { return write(index, 4, value); }
    public ByteBuffer putLong(int index, long value) { return write(index, 8, value); }
    public ByteBuffer putFloat(int index, float value) { return putInt(index, Float.floatToRawIntBits(value)); }
    public ByteBuffer putDouble(int index, double value) { return putLong(index, Double.doubleToRawLongBits(value)); }

    public ByteBuffer get(byte[] into) { return get(into, 0, into.length); }
    public final ByteBuffer put(byte[] from) { return put(from, 0, from.length); }

    public ByteBuffer get(byte[] into, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, into.length);
        copyOut(advance(length, false), into, offset, length);
        return this;
    }

    public ByteBuffer put(byte[] from, int offset, int length) {
        Objects.checkFromIndexSize(offset, length, from.length);
        copyIn(advance(length, true), from, offset, length);
        return this;
    }

    public ByteBuffer slice() { return view(position(), remaining()); }
    public ByteBuffer duplicate() { return view(0, capacity()).limit(limit()).position(position()); }
    public ByteBuffer position(int newPosition) { return (ByteBuffer) super.position(newPosition); }
    public ByteBuffer limit(int newLimit) { return (ByteBuffer) super.limit(newLimit); }
    public ByteBuffer clear() { return (ByteBuffer) super.clear(); }
    public ByteBuffer flip() { return (ByteBuffer) super.flip(); }
    public ByteBuffer rewind() { return (ByteBuffer) super.rewind(); }
    public boolean isReadOnly() { return false; }
    public final boolean hasArray() { return !isDirect(); }
    public final ByteOrder order() { return bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN; }

    public final ByteBuffer order(ByteOrder order) {
        bigEndian = order == ByteOrder.BIG_ENDIAN;
        return this;
    }

    public final byte[] array() {
        if (this instanceof HeapByteBuffer heap) return heap.bytes;
        throw new UnsupportedOperationException();
    }

    public int compareTo(ByteBuffer other) {
        for (int i = 0; i < Math.min(remaining(), other.remaining()); i++) {
            int difference = get(position() + i) - other.get(other.position() + i);
            if (difference != 0) return difference;
        }
        return remaining() - other.remaining();
    }

    public boolean equals(Object other) { return other instanceof ByteBuffer that && compareTo(that) == 0; }

    public int hashCode() {
        int hash = 1;
        for (int i = limit() - 1; i >= position(); i--) hash = 31 * hash + get(i);
        return hash;
    }

    public String toString() {
        return getClass().getName() + "[pos=" + position() + " lim=" + limit() + " cap=" + capacity() + "]";
    }
}
