// An object's first 8 bytes hold its identity hash, age and lock state.
import jvmem.Show;

public class MarkWord {
    public static void main(String[] args) {
        Object object = new Object();
        Show.areas("New: no hash, age 0, unlocked", "bits", object);

        int hash = object.hashCode();
        Show.areas("The hash is written when it is first asked for", "bits", object);

        System.gc();
        Show.areas("After a collection: older, with the same hash", "bits", object);
        System.out.println("same hash after a collection: " + (object.hashCode() == hash));

        synchronized (object) {
            Show.areas("Locked: the two lowest bits say so", "bits", object);
            System.out.println("locked inside synchronized: " + Thread.holdsLock(object));
        }
        System.out.println("locked after it: " + Thread.holdsLock(object));
    }
}
