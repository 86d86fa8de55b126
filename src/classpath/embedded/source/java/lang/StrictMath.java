package java.lang;

public final class StrictMath {
    private StrictMath() {}

    public static native double sqrt(double x);
}
