package java.lang;

public class NullPointerException extends RuntimeException {
    public NullPointerException() {}
    public NullPointerException(String message) { super(message); }

    private native String getExtendedNPEMessage();

    public String getMessage() {
        String given = super.getMessage();
        return given != null ? given : getExtendedNPEMessage();
    }
}
