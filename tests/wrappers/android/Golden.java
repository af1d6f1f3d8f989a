import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.my_app.v_1.Sift256Encoder;
import org.my_app.v_1.halfhash_sift_256.*;

/** Checks every part of the golden vectors, and then prints the CPU and the kernel. */
public final class Golden {
    static final Vectors ALL = Vectors.GOLDEN;

    static Rows rows(String type, float[] values) {
        byte[] bytes = new byte[values.length];
        short[] shorts = new short[values.length];
        for (int at = 0; at < values.length; at++) bytes[at] = (byte) (shorts[at] = (short) values[at]);
        return type.equals("uint8") ? Rows.unsigned(bytes)
                : type.equals("int8") ? Rows.signed(bytes)
                : type.equals("int16") ? Rows.of(shorts) : Rows.of(values);
    }

    static void encode() throws Exception {
        for (Vectors one : ALL.parts("encode")) {
            try (Model model = Model.load(Vectors.read(one.text("model")))) {
                Vectors.same(model.getFingerprint(), Long.parseUnsignedLong(one.text("fingerprint"), 16));
                Vectors.same(model.encode(rows(one.text("type"), one.floats("rows"))), one.hex("codes"));
            }
        }
    }

    static void extracts(Model model, Image image, Vectors one) {
        Keypoints found = model.extract(image, one.integer("n_keypoints"));
        FloatBuffer fields = FloatBuffer.allocate(5 * found.size());
        for (Keypoint k : found) fields.put(new float[] {k.getX(), k.getY(), k.getSize(), k.getAngle(), k.getStrength()});
        Vectors.same(fields.array(), one.floats("keypoints"));
        Vectors.same(found.getCodes(), one.hex("codes"));
    }

    static void extract(Model model) {
        for (Vectors one : ALL.parts("extract")) {
            extracts(model, one.image(), one);
            int width = one.integer("image.width"), height = one.integer("image.height");
            int stride = one.integer("image.stride"), rotation = one.integer("image.rotation");
            if (one.format() == Image.Format.GREY) {
                // As in a camera's plane, the last row has no padding.
                byte[] plane = Arrays.copyOf(Vectors.FRAME, (height - 1) * stride + width);
                extracts(model, Image.grey(plane, width, height, stride, rotation), one);
                for (ByteBuffer buffer : Vectors.buffers(plane)) {
                    extracts(model, Image.grey(buffer, width, height, stride, rotation), one);
                    Vectors.same(buffer.remaining(), plane.length);
                }
            } else if (one.format() == Image.Format.RGBA) {
                int[] colours = new int[Vectors.FRAME.length / 4];
                ByteBuffer.wrap(Vectors.FRAME).order(ByteOrder.BIG_ENDIAN).asIntBuffer().get(colours);
                Arrays.setAll(colours, at -> Integer.rotateRight(colours[at], 8)); // to 0xAARRGGBB
                extracts(model, Image.argb(colours, width, height, stride / 4, rotation), one);
            }
        }
    }

    static long[] flat(List<Hit> hits) {
        return hits.stream().flatMapToLong(h -> LongStream.of(h.getQuery(), h.getIndex(), h.getDistance())).toArray();
    }

    static void match(Model model) {
        Vectors one = ALL.part("match"), ruled = one.part("ruled");
        byte[] a = one.hex("queries"), b = one.hex("database");
        Vectors.same(flat(model.knn(a, b, 2)), one.longs("two_nearest"));
        Vectors.same(flat(model.match(a, b)), one.longs("default"));
        double ratio = Double.parseDouble(ruled.text("ratio"));
        Vectors.same(flat(model.match(a, b, ratio, false, ruled.integer("max_distance"))), ruled.longs("hits"));
        for (ByteBuffer buffer : Vectors.buffers(b)) {
            Vectors.same(model.knn(ByteBuffer.wrap(a), buffer, 2), model.knn(a, b, 2));
            Vectors.same(model.match(ByteBuffer.wrap(a), buffer), model.match(a, b));
        }
    }

    static void agree(List<List<Neighbour>> found, Vectors expected, double tolerance) {
        long[] offsets = new long[found.size() + 1];
        for (int at = 0; at < found.size(); at++) offsets[at + 1] = offsets[at] + found.get(at).size();
        Vectors.same(offsets, expected.longs("offsets"));
        Vectors.same(found.stream().flatMap(List::stream).mapToLong(Neighbour::getId).toArray(), expected.longs("ids"));
        FloatBuffer distances = FloatBuffer.allocate((int) offsets[found.size()]);
        found.forEach(rows -> rows.forEach(row -> distances.put(row.getDistance())));
        Vectors.near(distances.array(), expected.floats("distances"), tolerance);
    }

    static void search() throws Exception {
        for (Vectors one : ALL.parts("search")) {
            double tolerance = one.text("index").equals("cosine.hhi") ? 0.001 : 0;
            byte[] codes = one.hex("codes");
            int k = one.integer("k");
            long[] allowed = one.longs("allowed");
            for (ByteBuffer file : Vectors.buffers(Vectors.read(one.text("index")))) {
                try (Index index = Index.open(file)) {
                    Vectors.same(index.getCount(), one.integer("count"));
                    Vectors.same(index.getModel() != null, one.has("rows"));
                    if (one.has("rows")) {
                        float[] rows = one.floats("rows");
                        agree(index.search(rows, k), one.part("nearest"), tolerance);
                        agree(index.search(Rows.of(rows), k, 1, allowed), one.part("nearest_allowed"), tolerance);
                        Vectors.same(index.getModel().encode(rows), codes);
                    } else {
                        agree(index.searchCodes(codes, k), one.part("nearest"), tolerance);
                        agree(index.searchCodes(ByteBuffer.wrap(codes), k, 1, allowed), one.part("nearest_allowed"), tolerance);
                    }
                    agree(index.within(codes, one.integer("radius")), one.part("within"), 0);
                }
            }
        }
    }

    static void changedIndex() throws Exception {
        Vectors one = ALL.part("changed_index");
        try (Model model = Model.load(Vectors.read(one.text("model"))); Index index = new Index(model)) {
            Vectors.same(index.add(one.floats("rows"), one.longs("ids")), one.longs("ids"));
            index.remove(one.longs("removed"));
            Vectors.same(MessageDigest.getInstance("SHA-256").digest(index.save()), one.hex("sha256"));
        }
    }

    static void find(Gallery gallery) {
        for (Vectors one : ALL.parts("find")) {
            List<Sighting> found = gallery.find(one.image());
            List<Vectors> expected = one.parts("sightings");
            Vectors.same(found.size(), expected.size());
            for (int at = 0; at < found.size(); at++) {
                Sighting seen = found.get(at);
                Vectors golden = expected.get(at);
                Vectors.same(seen.getName(), golden.text("name"));
                Vectors.same(List.of(seen.getWidth(), seen.getHeight()), List.of(golden.integer("width"), golden.integer("height")));
                Vectors.check(seen.getInliers() >= 4);
                Vectors.near(seen.getCorners(), golden.floats("corners"), 0.1);
                Vectors.near(seen.getHomography(), golden.floats("homography"), 0.1);
                Pose pose = seen.pose(one.floats("camera"), one.floats("real_width")[0]);
                Vectors.near(pose.getRotation(), golden.floats("rotation"), 0.01);
                Vectors.near(pose.getTranslation(), golden.floats("translation"), 0.01);
            }
        }
    }

    static void changedGallery(Gallery gallery) throws Exception {
        Vectors one = ALL.part("changed_gallery");
        gallery.add(one.text("added"), one.image());
        gallery.remove(one.text("removed"));
        Vectors.same(gallery.getNames(), one.texts("names"));
        Vectors.same(MessageDigest.getInstance("SHA-256").digest(gallery.save()), one.hex("sha256"));
    }

    public static void main(String[] none) throws Exception {
        try (Model model = Model.load(Vectors.read("pixels.hhm"));
                Gallery gallery = Gallery.load(Vectors.read("pictures.hhg"))) {
            encode();
            extract(model);
            match(model);
            search();
            changedIndex();
            find(gallery);
            changedGallery(gallery);
            System.out.println(System.getProperty("os.arch") + " " + Sift256Encoder.embedded().getKernel());
        }
    }
}
