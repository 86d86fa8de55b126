/** Lets javac compile the library against nothing but itself. It is not embedded. */
module java.base {
    exports java.io;
    exports java.lang;
    exports java.lang.ref;
    exports java.lang.reflect;
    exports java.nio;
    exports java.util;
    exports jvmem;
}
