package java.util;

public interface Map<K, V> {
    interface Entry<K, V> {
        K getKey();
        V getValue();
        V setValue(V value);
    }

    int size();
    boolean isEmpty();
    boolean containsKey(Object key);
    boolean containsValue(Object value);
    V get(Object key);
    V put(K key, V value);
    void putAll(Map<? extends K, ? extends V> other);
    V remove(Object key);
    void clear();
    Set<K> keySet();
    Collection<V> values();
    Set<Entry<K, V>> entrySet();

    default V getOrDefault(Object key, V ifAbsent) { return containsKey(key) ? get(key) : ifAbsent; }

    default V putIfAbsent(K key, V value) {
        V present = get(key);
        return present != null ? present : put(key, value);
    }
}
