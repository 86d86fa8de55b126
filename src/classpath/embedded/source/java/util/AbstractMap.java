package java.util;

public abstract class AbstractMap<K, V> implements Map<K, V> {
    protected AbstractMap() {}

    public abstract Set<Entry<K, V>> entrySet();

    /** The key's entry, or null. */
    Entry<K, V> find(Object key) {
        for (Entry<K, V> entry : entrySet()) {
            if (Objects.equals(key, entry.getKey())) return entry;
        }
        return null;
    }

    public int size() { return entrySet().size(); }
    public boolean isEmpty() { return size() == 0; }
    public boolean containsKey(Object key) { return find(key) != null; }
    public boolean containsValue(Object value) { return values().contains(value); }
    public V put(K key, V value) { throw new UnsupportedOperationException(); }
    public void clear() { entrySet().clear(); }
    public int hashCode() { return entrySet().hashCode(); }

    public boolean equals(Object other) {
        return other instanceof Map<?, ?> that && entrySet().equals(that.entrySet());
    }

    public V get(Object key) {
        Entry<K, V> entry = find(key);
        return entry == null ? null : entry.getValue();
    }

    public V remove(Object key) {
        Entry<K, V> entry = find(key);
        if (entry == null) return null;
        V old = entry.getValue();
        entrySet().remove(entry);
        return old;
    }

    public void putAll(Map<? extends K, ? extends V> other) {
        for (Entry<? extends K, ? extends V> entry : other.entrySet()) put(entry.getKey(), entry.getValue());
    }

    public Set<K> keySet() {
        return new AbstractSet<K>() {
            public int size() { return AbstractMap.this.size(); }
            public boolean contains(Object key) { return containsKey(key); }
            public Iterator<K> iterator() { return new Column<>(true); }
        };
    }

    public Collection<V> values() {
        return new AbstractCollection<V>() {
            public int size() { return AbstractMap.this.size(); }
            public Iterator<V> iterator() { return new Column<>(false); }
        };
    }

    public String toString() {
        StringBuilder text = new StringBuilder("{");
        for (Entry<K, V> entry : entrySet()) {
            if (text.length() > 1) text.append(", ");
            text.append(shown(entry.getKey())).append('=').append(shown(entry.getValue()));
        }
        return text.append('}').toString();
    }

    private Object shown(Object part) { return part == this ? "(this Map)" : part; }

    private final class Column<T> implements Iterator<T> {
        private final Iterator<Entry<K, V>> entries = entrySet().iterator();
        private final boolean keys;

        Column(boolean keys) { this.keys = keys; }

        public boolean hasNext() { return entries.hasNext(); }
        public T next() { return (T) (keys ? entries.next().getKey() : entries.next().getValue()); }
        public void remove() { entries.remove(); }
    }
}
