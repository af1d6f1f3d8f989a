package halfhash;

import halfhash.halfhash_name.Model;
import halfhash.halfhash_name.NameModel;
import halfhash.halfhash_name.Rows;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.ShortBuffer;
import java.util.AbstractList;
import java.util.List;
import java.util.Queue;
import java.util.RandomAccess;
import java.util.concurrent.ConcurrentLinkedQueue;

/**
 * Turns feature vectors into binary codes, and searches codes by Hamming distance.
 *
 * <p>Rows stand one after another, and so do codes. A buffer of any sort is read from its position
 * to its limit, in its own byte order, and is left as it was. A bad argument throws {@link
 * IllegalArgumentException}. Threads can share an encoder, and there is nothing to close.
 */
public final class NameEncoder {
    // Some virtual machines refuse the last few lengths.
    private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 8;

    // A model takes one call at a time, so each call borrows its own. They all read one file.
    private final Queue<Model> idle = new ConcurrentLinkedQueue<>();
    private final ByteBuffer blob; // null for the embedded model
    private final int featureCount, bitCount, codeSize;
    private final long fingerprint;
    private final String kernel;

    private NameEncoder(ByteBuffer blob) {
        this.blob = blob;
        Model model = open();
        featureCount = model.getFeatureCount();
        bitCount = model.getBitCount();
        codeSize = model.getCodeSize();
        fingerprint = model.getFingerprint();
        kernel = model.getKernel();
        idle.add(model);
    }

    /** The model that this module was exported with. Every call gives the same object. */
    public static NameEncoder embedded() {
        return Embedded.ENCODER;
    }

    /** Checks and copies any model file, such as an asset or a download. */
    public static NameEncoder load(byte[] blob) {
        return load(ByteBuffer.wrap(blob));
    }

    /** Checks and copies any model file, such as an asset or a download. */
    public static NameEncoder load(ByteBuffer blob) {
        ByteBuffer source = blob.duplicate();
        if (!source.hasRemaining()) {
            throw new IllegalArgumentException("Cannot load the blob: it is empty.");
        }
        ByteBuffer copy = ByteBuffer.allocateDirect(source.remaining()).put(source);
        copy.flip();
        try {
            return new NameEncoder(copy);
        } catch (IllegalArgumentException cause) {
            throw new IllegalArgumentException(
                    "Cannot load the blob: it is damaged, or is not a halfhash model. "
                            + cause.getMessage());
        }
    }

    /** The values in one row. */
    public int getFeatureCount() {
        return featureCount;
    }

    /** The bits in one code. Bit k is bit k % 8 of byte k / 8, and padding is zero. */
    public int getBitCount() {
        return bitCount;
    }

    /** The bytes in one code. */
    public int getCodeSize() {
        return codeSize;
    }

    /** Equal fingerprints mean codes that can be compared. Store it beside your codes. */
    public long getFingerprint() {
        return fingerprint;
    }

    /** The instruction set in use, such as "neon". */
    public String getKernel() {
        return kernel;
    }

    /** The codes of rows of bytes from 0 to 255. */
    public byte[] encodeUnsigned(byte[] rows) {
        return encode(Rows.unsigned(rows), rows.length);
    }

    /** The codes of rows of bytes from 0 to 255. */
    public byte[] encodeUnsigned(ByteBuffer rows) {
        return encode(Rows.unsigned(rows), rows.remaining());
    }

    /** The codes of rows of bytes from -128 to 127. */
    public byte[] encodeSigned(byte[] rows) {
        return encode(Rows.signed(rows), rows.length);
    }

    /** The codes of rows of bytes from -128 to 127. */
    public byte[] encodeSigned(ByteBuffer rows) {
        return encode(Rows.signed(rows), rows.remaining());
    }

    /** The codes of rows of shorts. */
    public byte[] encode(short[] rows) {
        return encode(Rows.of(rows), rows.length);
    }

    /** The codes of rows of shorts. */
    public byte[] encode(ShortBuffer rows) {
        return encode(Rows.of(rows), rows.remaining());
    }

    /** The codes of rows of floats, which must be finite. */
    public byte[] encode(float[] rows) {
        return encode(Rows.of(rows), rows.length);
    }

    /** The codes of rows of floats, which must be finite. */
    public byte[] encode(FloatBuffer rows) {
        return encode(Rows.of(rows), rows.remaining());
    }

    /**
     * Gives k hits for each query in turn, nearest first. Equal distances go to the lower index.
     * Past the database's end, a hit has index -1 and distance {@link Integer#MAX_VALUE}.
     */
    public List<Hit> knn(byte[] queries, byte[] database, int k) {
        return knn(ByteBuffer.wrap(queries), ByteBuffer.wrap(database), k);
    }

    /** As {@link #knn(byte[], byte[], int)}. A direct buffer is never copied. */
    public List<Hit> knn(ByteBuffer queries, ByteBuffer database, int k) {
        if (k < 1) {
            throw new IllegalArgumentException("k is " + k + ", and must be 1 or more.");
        }
        int queryCount = countCodes(queries, "queries");
        int each = Math.min(k, countCodes(database, "database"));
        checkArrayLength(queryCount, 3L * k);
        return new Hits(borrow(model -> model.knn(queries, database, k)), queryCount, k, each);
    }

    /** The mutual nearest pairs that pass a ratio test of 0.8, in query order. */
    public List<Hit> match(byte[] queries, byte[] database) {
        return match(ByteBuffer.wrap(queries), ByteBuffer.wrap(database));
    }

    /** As {@link #match(byte[], byte[])}. A direct buffer is never copied. */
    public List<Hit> match(ByteBuffer queries, ByteBuffer database) {
        return match(queries, database, 0.8, true, null);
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
        return match(
                ByteBuffer.wrap(queries), ByteBuffer.wrap(database), ratio, mutual, maxDistance);
    }

    /** As {@link #match(byte[], byte[], Double, boolean, Integer)}. */
    public List<Hit> match(
            ByteBuffer queries,
            ByteBuffer database,
            Double ratio,
            boolean mutual,
            Integer maxDistance) {
        if (ratio != null && !(ratio >= 0.001 && ratio <= 1)) {
            throw new IllegalArgumentException(
                    "ratio is " + ratio + ", and must be from 0.001 to 1, or null for no test.");
        }
        if (maxDistance != null && maxDistance < 0) {
            throw new IllegalArgumentException(
                    "maxDistance is " + maxDistance + ", and must be 0 or more, or null for any.");
        }
        countCodes(queries, "queries");
        countCodes(database, "database");
        return new Hits(
                borrow(model -> model.match(queries, database, ratio, mutual, maxDistance)));
    }

    /** A query and a database code, each by its place, and the bits in which they differ. */
    public static final class Hit {
        private final int query, index, distance;

        private Hit(int query, int index, int distance) {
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
            if (!(other instanceof Hit)) {
                return false;
            }
            Hit hit = (Hit) other;
            return query == hit.query && index == hit.index && distance == hit.distance;
        }

        @Override
        public int hashCode() {
            return (query * 31 + index) * 31 + distance;
        }

        @Override
        public String toString() {
            return "Hit(query=" + query + ", index=" + index + ", distance=" + distance + ")";
        }
    }

    private interface Call<T> {
        T on(Model model);
    }

    private Model open() {
        return blob == null ? NameModel.embedded() : Model.open(blob);
    }

    private <T> T borrow(Call<T> call) {
        Model spare = idle.poll(), model = spare == null ? open() : spare;
        try {
            return call.on(model);
        } finally {
            idle.add(model);
        }
    }

    private byte[] encode(Rows rows, int length) {
        checkArrayLength(count(length, featureCount, "rows", "features"), codeSize);
        return borrow(model -> model.encode(rows));
    }

    private int countCodes(ByteBuffer codes, String what) {
        return count(codes.remaining(), codeSize, what, "bytes a code");
    }

    private static int count(int length, int each, String what, String unit) {
        if (length % each != 0) {
            throw new IllegalArgumentException(
                    "The length of " + what + " is " + length
                            + ", and must be a multiple of the model's " + each + " " + unit + ".");
        }
        return length / each;
    }

    private static void checkArrayLength(int count, long each) {
        if (count > MAX_ARRAY_LENGTH / each) {
            throw new IllegalArgumentException(
                    "The result of " + count + " x " + each
                            + " values is too long for an array. Ask for less at a time.");
        }
    }

    private static final class Embedded {
        static final NameEncoder ENCODER = new NameEncoder(null);
    }

    /** A model's hits. Of each query's k, the first `each` are real and the rest are padding. */
    private static final class Hits extends AbstractList<Hit> implements RandomAccess {
        private final List<halfhash.halfhash_name.Hit> found;
        private final int size, k, each;

        Hits(List<halfhash.halfhash_name.Hit> found) {
            this(found, found.size(), 1, 1);
        }

        Hits(List<halfhash.halfhash_name.Hit> found, int queryCount, int k, int each) {
            this.found = found;
            this.size = queryCount * k;
            this.k = k;
            this.each = each;
        }

        @Override
        public int size() {
            return size;
        }

        @Override
        public Hit get(int at) {
            if (at < 0 || at >= size) {
                throw new IndexOutOfBoundsException("There is no hit " + at + " among " + size);
            }
            if (at % k >= each) {
                return new Hit(at / k, -1, Integer.MAX_VALUE);
            }
            halfhash.halfhash_name.Hit hit = found.get(at / k * each + at % k);
            return new Hit(hit.getQuery(), hit.getIndex(), hit.getDistance());
        }
    }
}
