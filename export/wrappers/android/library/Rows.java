package halfhash.halfhash_name;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.ShortBuffer;

/**
 * Feature vectors that stand one after another. Leave the values as they are while this is in use.
 *
 * <p>A buffer of any sort is read from its position to its limit, in its own byte order, and is
 * left as it was.
 */
public final class Rows {
    // The runtime has the same numbers.
    static final int U8 = 0, I8 = 1, I16 = 2, F32 = 3, CODE = 4;

    final int type;
    final Span values;

    private Rows(int type, Span values) {
        this.type = type;
        this.values = values;
    }

    /** Floats, which must be finite. */
    public static Rows of(float[] values) {
        return new Rows(F32, Span.of(values));
    }

    /** Floats, which must be finite. */
    public static Rows of(FloatBuffer values) {
        return new Rows(F32, Span.of(values));
    }

    public static Rows of(short[] values) {
        return new Rows(I16, Span.of(values));
    }

    public static Rows of(ShortBuffer values) {
        return new Rows(I16, Span.of(values));
    }

    /** Bytes from 0 to 255. */
    public static Rows unsigned(byte[] values) {
        return new Rows(U8, Span.of(values));
    }

    /** Bytes from 0 to 255. */
    public static Rows unsigned(ByteBuffer values) {
        return new Rows(U8, Span.of(values));
    }

    /** Bytes from -128 to 127. */
    public static Rows signed(byte[] values) {
        return new Rows(I8, Span.of(values));
    }

    /** Bytes from -128 to 127. */
    public static Rows signed(ByteBuffer values) {
        return new Rows(I8, Span.of(values));
    }
}
