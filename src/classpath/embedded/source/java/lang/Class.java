package java.lang;

/** The VM makes these without running a constructor. */
public final class Class<T> implements java.io.Serializable {
    private static final int ENUM = 0x4000;

    private String name;
    private Class<?> componentType;
    /** With no reflection to find them, an enum's constants chain themselves here as they are made. */
    Enum<?> lastConstant;

    private Class() {}

    private static native Class<?> forName0(String name, boolean initialize, ClassLoader loader, Class<?> caller)
            throws ClassNotFoundException;
    private static native boolean desiredAssertionStatus0(Class<?> type);
    static native <T> Class<T> getPrimitiveClass(String name);
    private native String initClassName();
    private native String getSimpleBinaryName0();
    public native boolean isInstance(Object object);
    public native boolean isAssignableFrom(Class<?> other);
    public native boolean isInterface();
    public native boolean isArray();
    public native boolean isPrimitive();
    public native Class<? super T> getSuperclass();
    public native int getModifiers();

    public static Class<?> forName(String name) throws ClassNotFoundException { return forName(name, true, null); }

    public static Class<?> forName(String name, boolean initialize, ClassLoader loader) throws ClassNotFoundException {
        return forName0(java.util.Objects.requireNonNull(name), initialize, null, null);
    }

    public ClassLoader getClassLoader() { return null; }
    public String getName() { return name != null ? name : initClassName(); }
    public String getTypeName() { return isArray() ? componentType.getTypeName() + "[]" : getName(); }
    public Class<?> getComponentType() { return componentType; }
    public Class<?> componentType() { return componentType; }
    public Class<?> arrayType() { return java.lang.reflect.Array.newInstance(this, 0).getClass(); }
    public boolean isEnum() { return (getModifiers() & ENUM) != 0 && getSuperclass() == Enum.class; }
    public boolean isRecord() { return getSuperclass() == Record.class; }
    public boolean desiredAssertionStatus() { return desiredAssertionStatus0(this); }

    public String getSimpleName() {
        if (isArray()) return componentType.getSimpleName() + "[]";
        String inner = getSimpleBinaryName0();
        if (inner != null) return inner;
        String name = getName();
        int digits = name.length();
        while (digits > 0 && Character.digit(name.charAt(digits - 1), 10) >= 0) digits--;
        boolean anonymous = digits < name.length() && name.startsWith("$", digits - 1);
        return anonymous ? "" : name.substring(name.lastIndexOf('.') + 1);
    }

    public T cast(Object object) {
        if (object == null || isInstance(object)) return (T) object;
        throw new ClassCastException("Cannot cast " + object.getClass().getName() + " to " + getName());
    }

    public String toString() { return (isPrimitive() ? "" : isInterface() ? "interface " : "class ") + getName(); }
}
