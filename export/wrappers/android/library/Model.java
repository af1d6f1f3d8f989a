package halfhash.halfhash_name;

import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.List;

/**
 * Turns feature vectors and images into binary codes, and matches codes by Hamming distance.
 *
 * <p>Codes stand one after another. Threads can share a model, and take turns.
 */
public final class Model implements AutoCloseable {
    final Native object;

    private Model(Native object) {
        this.object = object;
    }

    /** Copies a model's file, and checks all of it. */
    public static Model load(byte[] file) {
        return new Model(Native.load(Native.MODEL, Span.of(file)));
    }

    /** Copies a model's file, and checks all of it. */
    public static Model load(ByteBuffer file) {
        return new Model(Native.load(Native.MODEL, Span.of(file)));
    }

    /**
     * Uses a mapped or direct buffer in place, and keeps it alive. Its bytes must not change until
     * {@link #close}. A heap buffer is copied.
     */
    public static Model open(ByteBuffer file) {
        return new Model(Native.open(Native.MODEL, file));
    }

    /** The values in one row. */
    public int getFeatureCount() {
        return (int) object.fact(Native.FEATURES);
    }

    /** The bits in one code. Bit k is bit k % 8 of byte k / 8, and padding is zero. */
    public int getBitCount() {
        return (int) object.fact(Native.BITS);
    }

    /** The bytes in one code. */
    public int getCodeSize() {
        return (int) object.fact(Native.BYTES);
    }

    /** Equal fingerprints mean codes that can be compared. Store it beside your codes. */
    public long getFingerprint() {
        return object.fact(Native.FINGERPRINT);
    }

    /** The instruction set in use, such as "neon". */
    public String getKernel() {
        return object.kernel();
    }

    /** A code for each row. */
    public byte[] encode(Rows rows) {
        return object.encode(rows.type, rows.values);
    }

    public byte[] encode(float[] rows) {
        return encode(Rows.of(rows));
    }

    /** The strongest keypoints of an image, with their codes. It needs a pixel model. */
    public Keypoints extract(Image image, int keypointCount) {
        synchronized (object) {
            object.extract(image, keypointCount);
            return new Keypoints(object.numbers(0).asFloatBuffer(), object.result(1));
        }
    }

    /** Up to 1,000 keypoints. */
    public Keypoints extract(Image image) {
        return extract(image, 1000);
    }

    /**
     * Pairs each query with its nearest code, and gives the pairs that pass, in query order.
     *
     * @param ratio the nearest distance must be below this share of the second; null for no test
     * @param mutual whether the query must in turn be its match's nearest
     * @param maxDistance the greatest distance to keep; null for any
     */
    public List<Hit> match(
            byte[] queries, byte[] database, Double ratio, boolean mutual, Integer maxDistance) {
        return match(Span.of(queries), Span.of(database), ratio, mutual, maxDistance);
    }

    /** The mutual nearest pairs that pass this ratio test. */
    public List<Hit> match(byte[] queries, byte[] database, double ratio) {
        return match(queries, database, ratio, true, null);
    }

    /** The mutual nearest pairs that pass a ratio test of 0.8. */
    public List<Hit> match(byte[] queries, byte[] database) {
        return match(queries, database, 0.8);
    }

    public List<Hit> match(
            ByteBuffer queries,
            ByteBuffer database,
            Double ratio,
            boolean mutual,
            Integer maxDistance) {
        return match(Span.of(queries), Span.of(database), ratio, mutual, maxDistance);
    }

    public List<Hit> match(ByteBuffer queries, ByteBuffer database, double ratio) {
        return match(queries, database, ratio, true, null);
    }

    public List<Hit> match(ByteBuffer queries, ByteBuffer database) {
        return match(queries, database, 0.8);
    }

    /** For each query in turn its k nearest codes, or all if there are fewer, nearest first. */
    public List<Hit> knn(byte[] queries, byte[] database, int k) {
        return knn(Span.of(queries), Span.of(database), k);
    }

    public List<Hit> knn(ByteBuffer queries, ByteBuffer database, int k) {
        return knn(Span.of(queries), Span.of(database), k);
    }

    /** Frees it, once any call in another thread has ended. Closing it again does nothing. */
    @Override
    public void close() {
        object.close();
    }

    private List<Hit> match(Span a, Span b, Double ratio, boolean mutual, Integer maxDistance) {
        int limit = maxDistance == null ? Integer.MAX_VALUE : maxDistance;
        synchronized (object) {
            object.match(a, b, ratio == null ? 0 : ratio, mutual, limit);
            return hits();
        }
    }

    private List<Hit> knn(Span queries, Span database, int k) {
        synchronized (object) {
            object.knn(queries, database, k);
            return hits();
        }
    }

    private List<Hit> hits() {
        IntBuffer fields = object.numbers(0).asIntBuffer();
        return new Results<>(
                fields.limit() / 3,
                at -> new Hit(fields.get(3 * at), fields.get(3 * at + 1), fields.get(3 * at + 2)));
    }
}
