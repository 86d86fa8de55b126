package java.io;

public final class FileDescriptor {
    public static final FileDescriptor out = new FileDescriptor(1), err = new FileDescriptor(2);

    private final int fd;

    private FileDescriptor(int fd) { this.fd = fd; }
}
