package halfhash.halfhash_name;

import java.util.Arrays;

/** A row of an index, and its distance from a query. */
public final class Neighbour {
    private final long id;
    private final float distance;

    Neighbour(long id, float distance) {
        this.id = id;
        this.distance = distance;
    }

    public long getId() {
        return id;
    }

    public float getDistance() {
        return distance;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Neighbour && Arrays.equals(fields(), ((Neighbour) other).fields());
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(fields());
    }

    @Override
    public String toString() {
        return "Neighbour(id=" + id + ", distance=" + distance + ")";
    }

    private Object[] fields() {
        return new Object[] {id, distance};
    }
}
