import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Properties;
import org.my_app.v_1.halfhash_sift_256.Image;

/** A part of wrappers.json, which conftest.py has flattened, and the checks that tests share. */
public final class Vectors {
    private static final Properties ALL = new Properties();

    static {
        try (var file = Files.newBufferedReader(Path.of("golden.properties"))) {
            ALL.load(file);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    public static final Vectors GOLDEN = new Vectors("");
    public static final byte[] FRAME = Base64.getDecoder().decode(GOLDEN.text("frame"));

    private final String prefix;

    private Vectors(String prefix) {
        this.prefix = prefix;
    }

    public Vectors part(String key) {
        return new Vectors(prefix + key + ".");
    }

    public List<Vectors> parts(String key) {
        List<Vectors> parts = new ArrayList<>();
        for (int at = 0; at < integer(key + ".length"); at++) parts.add(part(key + "." + at));
        check(!parts.isEmpty());
        return parts;
    }

    public boolean has(String key) {
        return ALL.containsKey(prefix + key);
    }

    public String text(String key) {
        return Objects.requireNonNull(ALL.getProperty(prefix + key), prefix + key);
    }

    public List<String> texts(String key) {
        return text(key).isEmpty() ? List.of() : List.of(text(key).split("\t"));
    }

    public int integer(String key) {
        return Integer.parseInt(text(key));
    }

    public long[] longs(String key) {
        return texts(key).stream().mapToLong(Long::parseLong).toArray();
    }

    public float[] floats(String key) {
        List<String> words = texts(key);
        float[] values = new float[words.size()];
        for (int at = 0; at < values.length; at++) values[at] = Float.parseFloat(words.get(at));
        return values;
    }

    public byte[] hex(String key) {
        String text = text(key);
        byte[] bytes = new byte[text.length() / 2];
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) Integer.parseInt(text, 2 * at, 2 * at + 2, 16);
        }
        return bytes;
    }

    public Image.Format format() {
        return Image.Format.valueOf(text("image.format").replace("565", "565_").toUpperCase());
    }

    public Image image(ByteBuffer pixels) {
        Vectors image = part("image");
        int width = image.integer("width"), height = image.integer("height");
        return Image.of(pixels, width, height, image.integer("stride"), format(), image.integer("rotation"));
    }

    public Image image() {
        return image(ByteBuffer.wrap(FRAME));
    }

    public static byte[] read(String name) throws IOException {
        return Files.readAllBytes(Path.of(name));
    }

    /** The bytes amid others, at an odd address, in each sort of buffer. */
    public static List<ByteBuffer> buffers(byte[] bytes) {
        int size = bytes.length + 16;
        List<ByteBuffer> all = new ArrayList<>();
        for (ByteBuffer whole : List.of(ByteBuffer.allocate(size), ByteBuffer.allocate(3 * size), ByteBuffer.allocateDirect(size))) {
            ByteBuffer part = whole.position(3).slice();
            part.position(4).put(bytes).flip().position(4);
            all.addAll(List.of(part, part.asReadOnlyBuffer()));
        }
        return all;
    }

    public static void check(boolean holds) {
        same(holds, true);
    }

    public static void same(Object found, Object expected) {
        if (!Objects.deepEquals(found, expected)) {
            throw new AssertionError("found, expected: " + Arrays.deepToString(new Object[] {found, expected}));
        }
    }

    public static void near(float[] found, float[] expected, double tolerance) {
        same(found.length, expected.length);
        for (int at = 0; at < found.length; at++) {
            if (!(Math.abs(found[at] - expected[at]) <= tolerance)) same(found, expected);
        }
    }
}
