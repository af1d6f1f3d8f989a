package halfhash.halfhash_name;

import java.util.Arrays;

/** What to warn of, once a picture has been added to a gallery. */
public final class Added {
    private final int keypointCount;
    private final boolean plain;
    private final String duplicate;

    Added(int keypointCount, boolean plain, String duplicate) {
        this.keypointCount = keypointCount;
        this.plain = plain;
        this.duplicate = duplicate;
    }

    public int getKeypointCount() {
        return keypointCount;
    }

    /** Whether it has too little texture to be found reliably. */
    public boolean isPlain() {
        return plain;
    }

    /** The name of another picture that looks the same, or null. */
    public String getDuplicate() {
        return duplicate;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Added && Arrays.equals(fields(), ((Added) other).fields());
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(fields());
    }

    @Override
    public String toString() {
        return "Added(keypointCount=" + keypointCount + ", plain=" + plain
                + ", duplicate=" + duplicate + ")";
    }

    private Object[] fields() {
        return new Object[] {keypointCount, plain, duplicate};
    }
}
