package java.io;

public class FileOutputStream extends OutputStream {
    private final FileDescriptor fd;

    public FileOutputStream(FileDescriptor fd) {
        if (fd == null) throw new NullPointerException();
        this.fd = fd;
    }

    private native void writeBytes(byte[] bytes, int offset, int length, boolean append) throws IOException;

    public void write(int b) throws IOException { write(new byte[] {(byte) b}); }

    public void write(byte[] bytes, int offset, int length) throws IOException {
        writeBytes(bytes, offset, length, false);
    }
}
