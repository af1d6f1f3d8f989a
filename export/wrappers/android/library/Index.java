package halfhash.halfhash_name;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.util.List;

/**
 * Codes with ids, and search among them. Threads can share an index, and take turns.
 *
 * <p>A search gives a list of neighbours for each query, nearest first. By default it has a k of
 * 10 and an effort of 1, and allows every id.
 */
public final class Index implements AutoCloseable {
    /** How a model that has a decoder ranks rows. Other models rank by Hamming distance. */
    public enum Metric {
        // The runtime has the same order.
        L2,
        COSINE
    }

    private final Native object;

    /** An empty index, with its own copy of the model. */
    public Index(Model model, Metric metric) {
        this(model.object.newIndex(metric));
    }

    public Index(Model model) {
        this(model, Metric.L2);
    }

    /** An empty index of ready codes, each of this many bytes. */
    public Index(int codeSize) {
        this(Native.newIndex(codeSize));
    }

    private Index(Native object) {
        this.object = object;
    }

    /** Copies an index's file, and checks all of it. */
    public static Index load(byte[] file) {
        return new Index(Native.load(Native.INDEX, Span.of(file)));
    }

    /** Copies an index's file, and checks all of it. */
    public static Index load(ByteBuffer file) {
        return new Index(Native.load(Native.INDEX, Span.of(file)));
    }

    /**
     * Uses a mapped or direct buffer in place, and keeps it alive. Its bytes must not change until
     * {@link #close}. A heap buffer is copied.
     */
    public static Index open(ByteBuffer file) {
        return new Index(Native.open(Native.INDEX, file));
    }

    /** The number of rows. */
    public int getCount() {
        return (int) object.fact(Native.COUNT);
    }

    /** The bytes in one code. */
    public int getCodeSize() {
        return (int) object.fact(Native.BYTES);
    }

    /** A copy of its model that outlives the index, or null for an index of ready codes. */
    public Model getModel() {
        return object.model();
    }

    /** Adds rows and gives their ids. With null, ids count on from the largest so far. */
    public long[] add(Rows rows, long[] ids) {
        return add(rows.type, rows.values, ids);
    }

    public long[] add(Rows rows) {
        return add(rows, null);
    }

    public long[] add(float[] rows, long[] ids) {
        return add(Rows.F32, Span.of(rows), ids);
    }

    public long[] add(float[] rows) {
        return add(rows, null);
    }

    public long[] addCodes(byte[] codes, long[] ids) {
        return add(Rows.CODE, Span.of(codes), ids);
    }

    public long[] addCodes(byte[] codes) {
        return addCodes(codes, null);
    }

    public long[] addCodes(ByteBuffer codes, long[] ids) {
        return add(Rows.CODE, Span.of(codes), ids);
    }

    public long[] addCodes(ByteBuffer codes) {
        return addCodes(codes, null);
    }

    /** An id that is not there is passed over. */
    public void remove(long... ids) {
        object.removeRows(Span.of(ids));
    }

    /**
     * The k nearest rows to each query, or all if there are fewer.
     *
     * @param effort more is slower and misses less, and infinity is exact
     * @param allowed the only ids to give, or null for any
     */
    public List<List<Neighbour>> search(Rows rows, int k, double effort, long[] allowed) {
        return search(rows.type, rows.values, k, effort, allowed);
    }

    public List<List<Neighbour>> search(Rows rows, int k) {
        return search(rows, k, 1, null);
    }

    public List<List<Neighbour>> search(Rows rows) {
        return search(rows, 10);
    }

    public List<List<Neighbour>> search(float[] rows, int k, double effort, long[] allowed) {
        return search(Rows.F32, Span.of(rows), k, effort, allowed);
    }

    public List<List<Neighbour>> search(float[] rows, int k) {
        return search(rows, k, 1, null);
    }

    public List<List<Neighbour>> search(float[] rows) {
        return search(rows, 10);
    }

    public List<List<Neighbour>> searchCodes(byte[] codes, int k, double effort, long[] allowed) {
        return search(Rows.CODE, Span.of(codes), k, effort, allowed);
    }

    public List<List<Neighbour>> searchCodes(byte[] codes, int k) {
        return searchCodes(codes, k, 1, null);
    }

    public List<List<Neighbour>> searchCodes(byte[] codes) {
        return searchCodes(codes, 10);
    }

    public List<List<Neighbour>> searchCodes(
            ByteBuffer codes, int k, double effort, long[] allowed) {
        return search(Rows.CODE, Span.of(codes), k, effort, allowed);
    }

    public List<List<Neighbour>> searchCodes(ByteBuffer codes, int k) {
        return searchCodes(codes, k, 1, null);
    }

    public List<List<Neighbour>> searchCodes(ByteBuffer codes) {
        return searchCodes(codes, 10);
    }

    /** Every row that differs from a code in at most this many bits. */
    public List<List<Neighbour>> within(byte[] codes, int radius) {
        return within(Span.of(codes), radius);
    }

    public List<List<Neighbour>> within(ByteBuffer codes, int radius) {
        return within(Span.of(codes), radius);
    }

    /** Its file, which Python opens too. */
    public byte[] save() {
        return object.save();
    }

    /** Frees it, once any call in another thread has ended. Closing it again does nothing. */
    @Override
    public void close() {
        object.close();
    }

    private long[] add(int type, Span rows, long[] ids) {
        synchronized (object) {
            object.addRows(type, rows, ids == null ? null : Span.of(ids));
            LongBuffer given = object.numbers(0).asLongBuffer();
            long[] added = new long[given.limit()];
            given.get(added);
            return added;
        }
    }

    private List<List<Neighbour>> search(
            int type, Span queries, int k, double effort, long[] allowed) {
        synchronized (object) {
            object.search(type, queries, k, effort, allowed == null ? null : Span.of(allowed));
            return neighbours();
        }
    }

    private List<List<Neighbour>> within(Span codes, int radius) {
        synchronized (object) {
            object.within(codes, radius);
            return neighbours();
        }
    }

    private List<List<Neighbour>> neighbours() {
        LongBuffer ids = object.numbers(0).asLongBuffer();
        FloatBuffer distances = object.numbers(1).asFloatBuffer();
        IntBuffer offsets = object.numbers(2).asIntBuffer();
        List<Neighbour> all =
                new Results<>(ids.limit(), at -> new Neighbour(ids.get(at), distances.get(at)));
        return new Results<>(
                offsets.limit() - 1, at -> all.subList(offsets.get(at), offsets.get(at + 1)));
    }
}
