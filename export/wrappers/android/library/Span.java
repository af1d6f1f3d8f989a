package halfhash.halfhash_name;

import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.ShortBuffer;

/** Values in the machine's byte order, in an array or a direct buffer. Native code reads these. */
final class Span {
    // java-natives.c has the same numbers.
    private static final int DIRECT = 0, BYTES = 1, SHORTS = 2, INTS = 3, LONGS = 4, FLOATS = 5;

    private final Object data;
    private final int storage;
    private final long start, size; // in bytes

    private Span(Object data, int storage, int valueSize, int start, int length) {
        this.data = data;
        this.storage = storage;
        this.start = (long) start * valueSize;
        this.size = (long) length * valueSize;
    }

    static Span of(byte[] values) {
        return new Span(values, BYTES, 1, 0, values.length);
    }

    static Span of(short[] values) {
        return new Span(values, SHORTS, 2, 0, values.length);
    }

    static Span of(int[] values) {
        return new Span(values, INTS, 4, 0, values.length);
    }

    static Span of(long[] values) {
        return new Span(values, LONGS, 8, 0, values.length);
    }

    static Span of(float[] values) {
        return new Span(values, FLOATS, 4, 0, values.length);
    }

    // Each works on a duplicate, whose position and limit no other thread can move.

    static Span of(ByteBuffer buffer) {
        ByteBuffer view = buffer.duplicate();
        if (isReachable(view)) {
            return inPlace(view, BYTES, 1);
        }
        byte[] copy = new byte[view.remaining()];
        view.get(copy);
        return of(copy);
    }

    static Span of(ShortBuffer buffer) {
        ShortBuffer view = buffer.duplicate();
        if (isReachable(view) && view.order() == ByteOrder.nativeOrder()) {
            return inPlace(view, SHORTS, 2);
        }
        short[] copy = new short[view.remaining()];
        view.get(copy);
        return of(copy);
    }

    static Span of(FloatBuffer buffer) {
        FloatBuffer view = buffer.duplicate();
        if (isReachable(view) && view.order() == ByteOrder.nativeOrder()) {
            return inPlace(view, FLOATS, 4);
        }
        float[] copy = new float[view.remaining()];
        view.get(copy);
        return of(copy);
    }

    boolean isDirect() {
        return storage == DIRECT;
    }

    /** A VM may copy the whole of an array for native code, so a small part is copied out. */
    private static boolean isReachable(Buffer view) {
        return view.isDirect()
                || view.hasArray()
                        && view.remaining() >= java.lang.reflect.Array.getLength(view.array()) / 2;
    }

    private static Span inPlace(Buffer view, int storage, int valueSize) {
        int start = view.position(), length = view.remaining();
        return view.isDirect()
                ? new Span(view, DIRECT, valueSize, start, length)
                : new Span(view.array(), storage, valueSize, view.arrayOffset() + start, length);
    }
}
