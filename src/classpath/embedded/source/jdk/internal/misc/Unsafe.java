package jdk.internal.misc;

/** A null base makes the offset an address in direct memory. */
public final class Unsafe {
    private static final Unsafe INSTANCE = new Unsafe();
    public static final int ARRAY_BYTE_BASE_OFFSET = INSTANCE.arrayBaseOffset0(byte[].class);

    private Unsafe() {}

    public static Unsafe getUnsafe() { return INSTANCE; }

    public native byte getByte(Object base, long offset);
    public native short getShort(Object base, long offset);
    public native int getInt(Object base, long offset);
    public native long getLong(Object base, long offset);
    public native void putByte(Object base, long offset, byte value);
    public native void putShort(Object base, long offset, short value);
    public native void putInt(Object base, long offset, int value);
    public native void putLong(Object base, long offset, long value);
    private native int arrayBaseOffset0(Class<?> type);
    private native long allocateMemory0(long bytes);
    private native void freeMemory0(long address);
    private native void setMemory0(Object base, long offset, long bytes, byte value);
    private native void copyMemory0(Object from, long fromOffset, Object to, long toOffset, long bytes);

    public long allocateMemory(long bytes) {
        long address = allocateMemory0(bytes);
        if (address == 0) throw new OutOfMemoryError("Unable to allocate " + bytes + " bytes");
        return address;
    }

    public void freeMemory(long address) { freeMemory0(address); }
    public void setMemory(long address, long bytes, byte value) { setMemory0(null, address, bytes, value); }

    public void copyMemory(Object from, long fromOffset, Object to, long toOffset, long bytes) {
        if (bytes > 0) copyMemory0(from, fromOffset, to, toOffset, bytes);
    }
}
