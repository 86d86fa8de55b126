package java.lang;

import java.util.ArrayList;

final class Shutdown {
    /** Guarded by Runtime.class, because a hook may try to add another while this class is locked. */
    private static ArrayList<Thread> hooks;
    private static boolean begun;

    static native void halt0(int status);

    static void add(Thread hook) {
        synchronized (Runtime.class) {
            if (begun) throw new IllegalStateException("Shutdown in progress");
            if (hook.isAlive()) throw new IllegalArgumentException("Hook already running");
            if (hooks == null) hooks = new ArrayList<>();
            if (hooks.contains(hook)) throw new IllegalArgumentException("Hook previously registered");
            hooks.add(hook);
        }
    }

    /** The VM calls this when the last thread that is no daemon has ended. */
    static synchronized void shutdown() {
        synchronized (Runtime.class) {
            if (begun) return;
            begun = true;
        }
        if (hooks == null) return;
        for (Thread hook : hooks) hook.start();
        for (Thread hook : hooks) {
            while (hook.isAlive()) {
                try {
                    hook.join();
                } catch (InterruptedException e) {
                    // A hook must finish all the same.
                }
            }
        }
    }

    static synchronized void exit(int status) {
        try {
            shutdown();
        } finally {
            halt0(status);
        }
    }
}
