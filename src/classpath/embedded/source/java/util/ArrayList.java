package java.util;

public class ArrayList<E> extends AbstractList<E> implements List<E>, RandomAccess, Cloneable, java.io.Serializable {
    private static final Object[] NONE = {};

    private Object[] elementData = NONE;
    private int size;

    public ArrayList() {}

    public ArrayList(int capacity) {
        if (capacity < 0) throw new IllegalArgumentException("Illegal Capacity: " + capacity);
        elementData = new Object[capacity];
    }

    public ArrayList(Collection<? extends E> elements) {
        Object[] all = elements.toArray();
        size = all.length;
        elementData = new Object[size];
        System.arraycopy(all, 0, elementData, 0, size);
    }

    public void ensureCapacity(int capacity) {
        if (capacity <= elementData.length) return;
        int grown = elementData == NONE ? 10 : elementData.length + elementData.length / 2;
        elementData = Arrays.copyOf(elementData, Math.max(capacity, grown));
    }

    public int size() { return size; }
    public E get(int index) { return (E) elementData[Objects.checkIndex(index, size)]; }
    public void trimToSize() { elementData = Arrays.copyOf(elementData, size); }

    public E set(int index, E element) {
        E old = (E) elementData[Objects.checkIndex(index, size)];
        elementData[index] = element;
        return old;
    }

    public boolean add(E element) {
        if (size == elementData.length) ensureCapacity(size + 1);
        elementData[size++] = element;
        modCount++;
        return true;
    }

    public void add(int index, E element) {
        if (index < 0 || index > size) throw new IndexOutOfBoundsException("Index: " + index + ", Size: " + size);
        ensureCapacity(size + 1);
        System.arraycopy(elementData, index, elementData, index + 1, size++ - index);
        elementData[index] = element;
        modCount++;
    }

    public E remove(int index) {
        E old = (E) elementData[Objects.checkIndex(index, size)];
        System.arraycopy(elementData, index + 1, elementData, index, --size - index);
        elementData[size] = null;
        modCount++;
        return old;
    }

    public void clear() {
        while (size > 0) elementData[--size] = null;
        modCount++;
    }

    public Object clone() {
        try {
            ArrayList<?> copy = (ArrayList<?>) super.clone();
            copy.elementData = Arrays.copyOf(elementData, size);
            return copy;
        } catch (CloneNotSupportedException e) {
            throw new InternalError(e);
        }
    }
}
