package java.nio;

public abstract class Buffer {
    private final int capacity;
    private int position, limit;
    /** Of byte 0, in a direct buffer. */
    long address;

    Buffer(int capacity) {
        this.capacity = capacity;
        limit = capacity;
    }

    static int checkCapacity(int capacity) {
        if (capacity < 0) throw new IllegalArgumentException("capacity < 0: (" + capacity + " < 0)");
        return capacity;
    }

    private static int within(String name, int value, String boundName, int bound) {
        if (value < 0) throw new IllegalArgumentException(name + " < 0: (" + value + " < 0)");
        if (value <= bound) return value;
        throw new IllegalArgumentException(name + " > " + boundName + ": (" + value + " > " + bound + ")");
    }

    /** Returns the position, and moves it past so many bytes. */
    final int advance(int bytes, boolean writing) {
        int start = position;
        if (bytes > limit - start) throw writing ? new BufferOverflowException() : new BufferUnderflowException();
        position = start + bytes;
        return start;
    }

    final int checkIndex(int index, int bytes) {
        if (index < 0 || bytes > limit - index) throw new IndexOutOfBoundsException();
        return index;
    }

    public abstract boolean isDirect();
    public abstract boolean isReadOnly();
    public abstract boolean hasArray();

    public final int capacity() { return capacity; }
    public final int position() { return position; }
    public final int limit() { return limit; }
    public final int remaining() { return limit - position; }
    public final boolean hasRemaining() { return position < limit; }
    public Buffer clear() { return limit(capacity).position(0); }
    public Buffer flip() { return limit(position).position(0); }
    public Buffer rewind() { return position(0); }

    public Buffer position(int newPosition) {
        position = within("newPosition", newPosition, "limit", limit);
        return this;
    }

    public Buffer limit(int newLimit) {
        limit = within("newLimit", newLimit, "capacity", capacity);
        position = Math.min(position, limit);
        return this;
    }
}
