// The first 8 bytes of an object hold its identity hash, its age and its lock state.
import jvmem.Show;

public class MarkWord {
    public static void main(String[] args) {
        Object object = new Object();
        Show.areas("New: no hash, age 0, unlocked", "", object);

        int hash = object.hashCode();
        Show.areas("The hash is written when it is first asked for", "", object);

        synchronized (object) {
            Show.areas("Locked: the two lowest bits change", "", object);
            System.out.println("locked inside synchronized: " + Thread.holdsLock(object));
        }
        System.out.println("locked after it: " + Thread.holdsLock(object));

        System.gc();
        Show.areas("After a collection: older, with the same hash", "", object);
        System.out.println("same hash after a collection: " + (object.hashCode() == hash));
    }
}
