package java.lang;

/** Exists only for the constructor of Thread that takes a stack size. */
public class ThreadGroup {
    private ThreadGroup() {}
}
