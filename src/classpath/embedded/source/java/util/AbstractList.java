package java.util;

public abstract class AbstractList<E> extends AbstractCollection<E> implements List<E> {
    protected transient int modCount;

    protected AbstractList() {}

    public abstract E get(int index);

    public E set(int index, E element) { throw new UnsupportedOperationException(); }
    public void add(int index, E element) { throw new UnsupportedOperationException(); }
    public E remove(int index) { throw new UnsupportedOperationException(); }
    public Iterator<E> iterator() { return new Cursor(); }

    public boolean equals(Object other) {
        return other instanceof List<?> that && Arrays.equals(toArray(), that.toArray());
    }

    public int hashCode() { return Arrays.hashCode(toArray()); }

    public boolean add(E element) {
        add(size(), element);
        return true;
    }

    public int indexOf(Object element) {
        for (int i = 0; i < size(); i++) {
            if (Objects.equals(element, get(i))) return i;
        }
        return -1;
    }

    private final class Cursor implements Iterator<E> {
        private int index, expected = modCount;
        private boolean removable;

        public boolean hasNext() { return index != size(); }

        public E next() {
            if (modCount != expected) throw new ConcurrentModificationException();
            if (index >= size()) throw new NoSuchElementException();
            removable = true;
            return get(index++);
        }

        public void remove() {
            if (!removable) throw new IllegalStateException();
            if (modCount != expected) throw new ConcurrentModificationException();
            AbstractList.this.remove(index - 1);
            index--;
            removable = false;
            expected = modCount;
        }
    }
}
