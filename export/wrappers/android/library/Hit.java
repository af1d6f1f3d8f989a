package halfhash.halfhash_name;

import java.util.Arrays;

/** A query and a database code, each by its place, and the bits in which they differ. */
public final class Hit {
    private final int query;
    private final int index;
    private final int distance;

    Hit(int query, int index, int distance) {
        this.query = query;
        this.index = index;
        this.distance = distance;
    }

    public int getQuery() {
        return query;
    }

    public int getIndex() {
        return index;
    }

    public int getDistance() {
        return distance;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Hit && Arrays.equals(fields(), ((Hit) other).fields());
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(fields());
    }

    @Override
    public String toString() {
        return "Hit(query=" + query + ", index=" + index + ", distance=" + distance + ")";
    }

    private Object[] fields() {
        return new Object[] {query, index, distance};
    }
}
