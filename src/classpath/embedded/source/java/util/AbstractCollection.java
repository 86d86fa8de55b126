package java.util;

public abstract class AbstractCollection<E> implements Collection<E> {
    protected AbstractCollection() {}

    public abstract Iterator<E> iterator();
    public abstract int size();

    public boolean isEmpty() { return size() == 0; }
    public boolean add(E element) { throw new UnsupportedOperationException(); }
    public boolean contains(Object element) { return seek(element) != null; }
    public Object[] toArray() { return toArray(new Object[size()]); }

    /** An iterator that has just returned the element, or null. */
    private Iterator<E> seek(Object element) {
        for (Iterator<E> each = iterator(); each.hasNext(); ) {
            if (Objects.equals(element, each.next())) return each;
        }
        return null;
    }

    public boolean remove(Object element) {
        Iterator<E> found = seek(element);
        if (found != null) found.remove();
        return found != null;
    }

    public boolean containsAll(Collection<?> elements) {
        for (Object element : elements) {
            if (!contains(element)) return false;
        }
        return true;
    }

    public boolean addAll(Collection<? extends E> elements) {
        boolean changed = false;
        for (Object element : elements.toArray()) changed |= add((E) element);
        return changed;
    }

    public void clear() {
        for (Iterator<E> each = iterator(); each.hasNext(); each.remove()) each.next();
    }

    public <T> T[] toArray(T[] into) {
        if (into.length < size()) into = Arrays.copyOf(into, size());
        int count = 0;
        for (E element : this) into[count++] = (T) element;
        if (count < into.length) into[count] = null;
        return into;
    }

    public String toString() {
        StringBuilder text = new StringBuilder("[");
        for (Iterator<E> each = iterator(); each.hasNext(); ) {
            E element = each.next();
            text.append(element == this ? "(this Collection)" : element).append(each.hasNext() ? ", " : "");
        }
        return text.append(']').toString();
    }
}
