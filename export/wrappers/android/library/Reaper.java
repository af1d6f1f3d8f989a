package halfhash.halfhash_name;

import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Frees a native object once: on request, or when its owner is collected. Cleaner needs API 33. */
final class Reaper extends PhantomReference<Native> {
    private static final ReferenceQueue<Native> DROPPED = new ReferenceQueue<>();
    // Each value is what its object reads in place. A shrinker would drop an unread field.
    private static final Map<Reaper, Object> LIVE = new ConcurrentHashMap<>();

    static {
        Thread thread = new Thread(Reaper::reap, "halfhash_name reaper");
        thread.setDaemon(true);
        thread.start();
    }

    private final long address;

    Reaper(Native owner, long address) {
        super(owner, DROPPED);
        this.address = address;
        keep(this);
    }

    /** Holds a buffer until the object is freed. */
    void keep(Object file) {
        LIVE.put(this, file);
    }

    void free() {
        if (LIVE.remove(this) != null) {
            Native.free(address);
        }
    }

    private static void reap() {
        while (true) {
            try {
                ((Reaper) DROPPED.remove()).free();
            } catch (InterruptedException ignored) {
                // The thread serves for as long as the process does.
            }
        }
    }
}
