package java.lang.reflect;

public final class Array {
    private Array() {}

    private static native Object newArray(Class<?> component, int length);

    public static Object newInstance(Class<?> component, int length) { return newArray(component, length); }
}
