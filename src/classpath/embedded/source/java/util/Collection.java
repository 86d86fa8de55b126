package java.util;

public interface Collection<E> extends Iterable<E> {
    int size();
    boolean isEmpty();
    boolean contains(Object element);
    boolean containsAll(Collection<?> elements);
    boolean add(E element);
    boolean addAll(Collection<? extends E> elements);
    boolean remove(Object element);
    void clear();
    Object[] toArray();
    <T> T[] toArray(T[] into);
}
