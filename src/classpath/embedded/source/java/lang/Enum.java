package java.lang;

public abstract class Enum<E extends Enum<E>> implements Comparable<E>, java.io.Serializable {
    private final String name;
    private final int ordinal;
    private final Enum<?> previous;

    protected Enum(String name, int ordinal) {
        this.name = name;
        this.ordinal = ordinal;
        Class<E> type = getDeclaringClass();
        previous = type.lastConstant;
        type.lastConstant = this;
    }

    public static <T extends Enum<T>> T valueOf(Class<T> type, String name) {
        if (name == null) throw new NullPointerException("Name is null");
        try {
            Class.forName(type.getName());
        } catch (ClassNotFoundException e) {
            throw new InternalError(e);
        }
        for (Enum<?> constant = type.lastConstant; constant != null; constant = constant.previous) {
            if (constant.name.equals(name)) return (T) constant;
        }
        throw new IllegalArgumentException("No enum constant " + type.getName().replace('$', '.') + "." + name);
    }

    public final Class<E> getDeclaringClass() {
        Class<?> above = getClass().getSuperclass();
        return (Class<E>) (above == Enum.class ? getClass() : above);
    }

    public final int compareTo(E other) {
        if (getDeclaringClass() != other.getDeclaringClass()) throw new ClassCastException();
        return ordinal - other.ordinal();
    }

    public final String name() { return name; }
    public final int ordinal() { return ordinal; }
    public final boolean equals(Object other) { return this == other; }
    public final int hashCode() { return super.hashCode(); }
    public String toString() { return name; }
    protected final Object clone() throws CloneNotSupportedException { throw new CloneNotSupportedException(); }
}
