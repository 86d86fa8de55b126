package java.lang;

/** Exists only for the signatures that name it. */
public abstract class ClassLoader {
    private ClassLoader() {}
}
