package jvmem;

/** Lets a demo ask for a picture of the JVM's memory. */
public final class Show {
    private Show() {}

    /**
     * Does nothing unless a demo is being shown.
     *
     * @param areas a space-separated choice of {@code pc stack native heap map bits methods pool direct};
     *     {@code heap} is the totals, {@code map} the address map and {@code bits} the objects' mark words
     * @param objects shown with their address and bytes
     */
    public static native void areas(String caption, String areas, Object... objects);
}
