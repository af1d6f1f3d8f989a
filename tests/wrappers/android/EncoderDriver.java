import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.ShortBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.my_app.v_1.Sift256Encoder;
import org.my_app.v_1.Sift256Encoder.Hit;

/** Calls two exported modules, and prints "label TAB result" for test_encoder.py to judge. */
public final class EncoderDriver {
    static final Sift256Encoder SIFT = Sift256Encoder.embedded();

    static byte[] read(String name) throws Exception {
        return Files.readAllBytes(Path.of(name));
    }

    static void show(String label, Callable<Object> call) {
        Object result;
        try {
            result = call.call();
        } catch (Exception error) {
            result = error.getClass().getSimpleName() + ": " + error.getMessage();
        }
        System.out.println(
                label + "\t" + (result instanceof byte[] ? Arrays.toString((byte[]) result) : result));
    }

    static String table(List<Hit> hits) {
        return Arrays.deepToString(
                hits.stream().map(h -> new int[] {h.getQuery(), h.getIndex(), h.getDistance()}).toArray());
    }

    /** The bytes amid others, at an odd address, in each sort of buffer. */
    static ByteBuffer[] buffers(byte[] bytes) {
        ByteBuffer[] all = new ByteBuffer[4];
        for (int i = 0; i < all.length; i++) {
            int size = bytes.length + 16;
            ByteBuffer whole = i < 2 ? ByteBuffer.allocate(size) : ByteBuffer.allocateDirect(size);
            ByteBuffer part = whole.position(3).slice();
            part.position(4).put(bytes).flip().position(4);
            all[i] = i % 2 == 0 ? part : part.asReadOnlyBuffer();
        }
        return all;
    }

    static byte[] swapped(byte[] bytes, int width) {
        byte[] out = new byte[bytes.length];
        for (int i = 0; i < out.length; i++) out[i] = bytes[i ^ (width - 1)];
        return out;
    }

    static float[] floats(byte[] bytes) {
        float[] values = new float[bytes.length / 4];
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(values);
        return values;
    }

    static void encodeEveryWay(String name, Sift256Encoder e) throws Exception {
        byte[] u8 = read("uint8"), i8 = read("int8"), i16 = read("int16"), f32 = read("float32");
        show(name + " facts", () -> List.of(e.getFeatureCount(), e.getBitCount(), e.getCodeSize(), e.getFingerprint()));
        show(name + " uint8", () -> e.encodeUnsigned(u8));
        show(name + " int8", () -> e.encodeSigned(i8));
        for (ByteBuffer b : buffers(u8)) {
            for (int again = 0; again < 2; again++) show(name + " uint8", () -> e.encodeUnsigned(b));
        }
        for (ByteBuffer b : buffers(i8)) show(name + " int8", () -> e.encodeSigned(b));

        short[] shorts = new short[i16.length / 2];
        ByteBuffer.wrap(i16).order(ByteOrder.LITTLE_ENDIAN).asShortBuffer().get(shorts);
        float[] floats = floats(f32);
        show(name + " int16", () -> e.encode(shorts));
        show(name + " float32", () -> e.encode(floats));
        ShortBuffer s = ShortBuffer.allocate(shorts.length + 9).position(2).slice();
        FloatBuffer f = FloatBuffer.allocate(floats.length + 9).position(2).slice();
        show(name + " int16", () -> e.encode(s.position(3).put(shorts).flip().position(3)));
        show(name + " float32", () -> e.encode(f.position(3).put(floats).flip().position(3)));
        for (ByteOrder order : List.of(ByteOrder.LITTLE_ENDIAN, ByteOrder.BIG_ENDIAN)) {
            boolean big = order == ByteOrder.BIG_ENDIAN;
            for (ByteBuffer b : buffers(big ? swapped(i16, 2) : i16)) {
                show(name + " int16", () -> e.encode(b.order(order).position(0).asShortBuffer().position(2)));
            }
            for (ByteBuffer b : buffers(big ? swapped(f32, 4) : f32)) {
                show(name + " float32", () -> e.encode(b.order(order).position(0).asFloatBuffer().position(1)));
            }
        }
    }

    static void search() throws Exception {
        byte[] a = read("a"), b = read("b");
        show("knn", () -> table(SIFT.knn(a, b, 3)));
        show("match", () -> table(SIFT.match(a, b)));
        show("loose", () -> table(SIFT.match(a, b, null, false, 30)));
        show("strict", () -> table(SIFT.match(a, b, 0.3, false, null)));
        show("padded", () -> table(SIFT.knn(a, Arrays.copyOf(b, 32), 2)));
        for (ByteBuffer x : buffers(a)) {
            for (ByteBuffer y : buffers(b)) {
                show("knn", () -> table(SIFT.knn(x, y, 3)));
                show("match", () -> table(SIFT.match(x, y)));
            }
        }
        ByteBuffer none = ByteBuffer.allocateDirect(0);
        show("empty", () -> SIFT.encode(new float[0]));
        show("empty", () -> SIFT.encodeUnsigned(none));
        show("empty", () -> SIFT.knn(none, none, 5));
        show("empty", () -> SIFT.match(a, new byte[0]));
    }

    static void mistakes() throws Exception {
        byte[] code = new byte[32], blob = read("mixed.hhm"), flipped = blob.clone();
        flipped[flipped.length / 2] ^= 1;
        float[] bad = new float[128 * 20_000];
        bad[128 * 19_001 + 5] = Float.NaN;
        show("nan", () -> SIFT.encode(bad));
        bad[128 * 2] = Float.NEGATIVE_INFINITY;
        show("infinity", () -> SIFT.encode(FloatBuffer.wrap(bad)));
        show("short row", () -> SIFT.encodeUnsigned(new byte[127]));
        show("short buffer", () -> SIFT.encodeSigned(ByteBuffer.allocateDirect(256).position(1)));
        show("short query", () -> SIFT.match(new byte[31], code));
        show("long database", () -> SIFT.knn(code, new byte[33], 1));
        show("no k", () -> SIFT.knn(code, code, 0));
        show("huge k", () -> SIFT.knn(new byte[32 * 4], code, 1 << 30));
        show("ratio", () -> SIFT.match(code, code, Double.NaN, true, null));
        show("distance", () -> SIFT.match(code, code, 0.8, true, -1));
        show("past the hits", () -> SIFT.match(new byte[64], code).get(1));
        show("null", () -> SIFT.encode((float[]) null));
        show("no blob", () -> Sift256Encoder.load(new byte[0]));
        show("other file", () -> Sift256Encoder.load(new byte[100]));
        show("cut blob", () -> Sift256Encoder.load(Arrays.copyOf(blob, blob.length - 1)));
        show("flipped blob", () -> Sift256Encoder.load(flipped));
    }

    /** Batches of many critical sections, while other encoders come and go. */
    static void threads() throws Exception {
        byte[] blob = read("int8.hhm"), rows = read("many");
        Sift256Encoder shared = Sift256Encoder.load(blob);
        IntStream.range(0, 8).parallel().forEach(i -> {
            Sift256Encoder own = Sift256Encoder.load(blob);
            System.gc();
            show("threads", () -> (i % 2 == 0 ? shared : own).encodeUnsigned(rows));
        });
    }

    public static void main(String[] kinds) throws Exception {
        show("kernel", SIFT::getKernel);
        encodeEveryWay("embedded", SIFT);
        for (int i = 0; i < kinds.length; i++) {
            ByteBuffer source = buffers(read(kinds[i] + ".hhm"))[i % 4];
            Sift256Encoder loaded = Sift256Encoder.load(source);
            while (!source.isReadOnly() && source.hasRemaining()) source.put((byte) 0);
            encodeEveryWay(kinds[i], loaded);
        }
        show("second module", () -> halfhash.ObjectEncoder.embedded().encodeUnsigned(read("uint8")));
        search();
        mistakes();
        threads();
    }
}
