package java.lang;

import java.util.Objects;

public final class StackTraceElement implements java.io.Serializable {
    private static final int NATIVE = -2;

    private String declaringClass;
    private String methodName;
    private String fileName;
    private int lineNumber;

    private StackTraceElement() {}

    public StackTraceElement(String declaringClass, String methodName, String fileName, int lineNumber) {
        this.declaringClass = Objects.requireNonNull(declaringClass, "Declaring class is null");
        this.methodName = Objects.requireNonNull(methodName, "Method name is null");
        this.fileName = fileName;
        this.lineNumber = lineNumber;
    }

    private static native void initStackTraceElements(StackTraceElement[] elements, Throwable from);

    static StackTraceElement[] of(Throwable thrown, int depth) {
        StackTraceElement[] elements = new StackTraceElement[depth];
        for (int i = 0; i < depth; i++) elements[i] = new StackTraceElement();
        if (depth > 0) initStackTraceElements(elements, thrown);
        return elements;
    }

    public String getClassName() { return declaringClass; }
    public String getMethodName() { return methodName; }
    public String getFileName() { return fileName; }
    public int getLineNumber() { return lineNumber; }
    public boolean isNativeMethod() { return lineNumber == NATIVE; }
    public int hashCode() { return Objects.hash(declaringClass, methodName, fileName) + lineNumber; }

    public boolean equals(Object other) {
        return other instanceof StackTraceElement that && lineNumber == that.lineNumber
                && declaringClass.equals(that.declaringClass) && methodName.equals(that.methodName)
                && Objects.equals(fileName, that.fileName);
    }

    public String toString() {
        String place = isNativeMethod() ? "Native Method"
                : fileName == null ? "Unknown Source"
                : lineNumber < 0 ? fileName : fileName + ":" + lineNumber;
        return declaringClass + "." + methodName + "(" + place + ")";
    }
}
