package java.util;

/** Chained buckets that grow as the JDK's do, so that a map filled key by key is walked in the same order. */
public class HashMap<K, V> extends AbstractMap<K, V> implements Map<K, V>, java.io.Serializable {
    private static final int MAX_BUCKETS = 1 << 30;

    static final class Node<K, V> implements Entry<K, V> {
        int hash;
        K key;
        V value;
        Node<K, V> next;

        public K getKey() { return key; }
        public V getValue() { return value; }
        public int hashCode() { return Objects.hashCode(key) ^ Objects.hashCode(value); }
        public String toString() { return key + "=" + value; }

        public V setValue(V replacement) {
            V old = value;
            value = replacement;
            return old;
        }

        public boolean equals(Object other) {
            return other instanceof Entry<?, ?> that
                    && Objects.equals(key, that.getKey()) && Objects.equals(value, that.getValue());
        }
    }

    private Node<K, V>[] table;
    private int size, modCount, firstBuckets = 1;

    public HashMap() { this(16); }

    public HashMap(int capacity) {
        if (capacity < 0) throw new IllegalArgumentException("Illegal initial capacity: " + capacity);
        while (firstBuckets < Math.min(capacity, MAX_BUCKETS)) firstBuckets *= 2;
    }

    public HashMap(Map<? extends K, ? extends V> other) {
        this(other.isEmpty() ? 16 : (int) (other.size() / 0.75 + 1));
        putAll(other);
    }

    private static int hash(Object key) {
        int code = key == null ? 0 : key.hashCode();
        return code ^ code >>> 16;
    }

    Node<K, V> find(Object key) { return size == 0 ? null : find(key, hash(key)); }

    private Node<K, V> find(Object key, int hash) {
        Node<K, V> node = table[hash & table.length - 1];
        while (node != null && !(node.hash == hash && Objects.equals(key, node.key))) node = node.next;
        return node;
    }

    /** Puts a node at the end of its chain, and returns how many are before it. */
    private int link(Node<K, V> node) {
        int bucket = node.hash & table.length - 1, before = 0;
        Node<K, V> last = null;
        for (Node<K, V> each = table[bucket]; each != null; each = each.next, before++) last = each;
        if (last == null) table[bucket] = node;
        else last.next = node;
        return before;
    }

    private void grow() {
        Node<K, V>[] old = table;
        table = new Node[2 * old.length];
        for (Node<K, V> rest : old) {
            while (rest != null) {
                Node<K, V> first = rest;
                rest = first.next;
                first.next = null;
                link(first);
            }
        }
    }

    public V put(K key, V value) {
        if (table == null) table = new Node[firstBuckets];
        int hash = hash(key);
        Node<K, V> node = find(key, hash);
        if (node != null) return node.setValue(value);
        node = new Node<>();
        node.hash = hash;
        node.key = key;
        node.value = value;
        boolean crowded = link(node) >= 8;
        size++;
        modCount++;
        if (crowded && table.length < 64) grow();
        if (size > table.length * 3L / 4 && table.length < MAX_BUCKETS) grow();
        return null;
    }

    private V unlink(Node<K, V> node) {
        int bucket = node.hash & table.length - 1;
        Node<K, V> before = null;
        for (Node<K, V> each = table[bucket]; each != node; each = each.next) before = each;
        if (before == null) table[bucket] = node.next;
        else before.next = node.next;
        size--;
        modCount++;
        return node.value;
    }

    public V remove(Object key) {
        Node<K, V> node = find(key);
        return node == null ? null : unlink(node);
    }

    public void clear() {
        if (table != null) Arrays.fill(table, null);
        size = 0;
        modCount++;
    }

    public int size() { return size; }

    public Set<Entry<K, V>> entrySet() {
        return new AbstractSet<Entry<K, V>>() {
            public int size() { return size; }
            public Iterator<Entry<K, V>> iterator() { return new Cursor(); }

            public boolean contains(Object entry) {
                return entry instanceof Entry<?, ?> e && e.equals(find(e.getKey()));
            }
        };
    }

    private final class Cursor implements Iterator<Entry<K, V>> {
        private int bucket, expected = modCount;
        private Node<K, V> last, coming = orNextChain(null);

        private Node<K, V> orNextChain(Node<K, V> node) {
            while (node == null && table != null && bucket < table.length) node = table[bucket++];
            return node;
        }

        public boolean hasNext() { return coming != null; }

        public Entry<K, V> next() {
            if (modCount != expected) throw new ConcurrentModificationException();
            if (coming == null) throw new NoSuchElementException();
            last = coming;
            coming = orNextChain(last.next);
            return last;
        }

        public void remove() {
            if (last == null) throw new IllegalStateException();
            if (modCount != expected) throw new ConcurrentModificationException();
            unlink(last);
            last = null;
            expected = modCount;
        }
    }
}
