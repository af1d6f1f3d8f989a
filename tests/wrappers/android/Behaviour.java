import android.content.res.AssetManager;
import java.io.FileNotFoundException;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.logging.Logger;
import org.my_app.v_1.Sift256Encoder;
import org.my_app.v_1.halfhash_posters.PostersGallery;
import org.my_app.v_1.halfhash_sift_256.*;

/** Each argument names a method to run. A method throws if the library misbehaves. */
public final class Behaviour {
    static final Image FRAME = Vectors.GOLDEN.parts("find").get(0).image();
    static final byte[] CODE = new byte[32];
    static final float[] ROW = new float[128];

    interface Action {
        void run() throws Exception;
    }

    static void fails(Class<?> type, String words, Action action) {
        try {
            action.run();
        } catch (Exception error) {
            if (error.getClass() == type && String.valueOf(error.getMessage()).contains(words)) return;
            throw new AssertionError("Expected: " + words, error);
        }
        throw new AssertionError("Nothing was thrown. Expected: " + words);
    }

    static void refused(String words, Action action) {
        fails(IllegalArgumentException.class, words, action);
    }

    static void allFail(Class<?> type, Action... actions) {
        for (Action action : actions) fails(type, "", action);
    }

    static Gallery pictures() throws Exception {
        return Gallery.load(Vectors.read("pictures.hhg"));
    }

    static void badArguments() throws Exception {
        Model sift = Sift256Model.embedded();
        Gallery gallery = pictures();
        Model pixels = gallery.getModel();
        Index index = new Index(sift), codes = new Index(32);
        float[] infinite = new float[128 * 9000];
        infinite[128 * 8999] = Float.POSITIVE_INFINITY;
        refused("127 values", () -> sift.encode(new float[127]));
        refused("Row 8999", () -> sift.encode(infinite));
        refused("31 bytes", () -> sift.match(new byte[31], CODE));
        refused("ratio", () -> sift.match(CODE, CODE, Double.NaN));
        refused("not -1", () -> sift.match(CODE, CODE, null, true, -1));
        refused("k must", () -> sift.knn(CODE, CODE, 0));
        refused("pixel model", () -> sift.extract(FRAME));
        refused("pixel model", () -> new Gallery(sift));
        refused("not 0", () -> pixels.extract(FRAME, 0));
        refused("not -1", () -> new Gallery(pixels, -1));
        refused("has 99 bytes", () -> pixels.extract(Image.grey(ByteBuffer.allocateDirect(100).position(1), 10, 10)));
        refused("has 99 bytes", () -> pixels.extract(Image.grey(ByteBuffer.allocate(100).limit(99), 10, 10)));
        refused("has 0 bytes", () -> gallery.find(Image.grey(ByteBuffer.allocateDirect(0), 10, 10)));
        refused("has 396 bytes", () -> gallery.find(Image.argb(new int[99], 10, 10)));
        refused("-1 x 10", () -> gallery.find(Image.grey(CODE, -1, 10)));
        refused("stride", () -> gallery.find(Image.grey(CODE, 4, 4, -4, 0)));
        refused("needs at least", () -> gallery.find(Image.grey(CODE, 4, 4, Integer.MAX_VALUE, 0)));
        refused("stride", () -> Image.argb(new int[16], 4, 4, (1 << 30) + 4, 0));
        refused("not 45", () -> gallery.add("a", Image.grey(CODE, 4, 4, 0, 45)));
        refused("5000 bytes", () -> gallery.add("a".repeat(5000), FRAME));
        refused("surrogate", () -> gallery.add("\ud83d", FRAME));
        refused("not 513", () -> new Index(513));
        refused("2 ids for 1 rows", () -> index.add(ROW, new long[2]));
        refused("0 ids for 1 rows", () -> index.add(ROW, new long[0]));
        refused("effort", () -> index.search(ROW, 1, 0, null));
        refused("radius", () -> index.within(CODE, -1));
        refused("no model", () -> codes.add(ROW));
        Sighting seen = gallery.find(FRAME).get(0);
        refused("camera matrix", () -> seen.pose(new float[8], 1));
        refused("camera matrix", () -> seen.pose(new float[9], 1));
        refused("NaN", () -> seen.pose(new float[] {9, 0, 0, 0, 9, 0, 0, 0, 1}, Float.NaN));
        allFail(
                NullPointerException.class,
                () -> Model.load((byte[]) null), () -> Index.open(null), () -> sift.encode((Rows) null),
                () -> sift.match(CODE, null), () -> pixels.extract(null), () -> new Index(null),
                () -> new Index(sift, null), () -> index.remove((long[]) null), () -> new Gallery(null),
                () -> gallery.add(null, FRAME), () -> gallery.add("a", null), () -> gallery.find(null),
                () -> gallery.remove(null), () -> seen.pose(null, 1), () -> Image.of(CODE, 1, 1, 0, null, 0));
        Vectors.same(index.getCount(), 0);
        Vectors.same(gallery.save(), Vectors.read("pictures.hhg"));
    }

    static void badFiles() throws Exception {
        byte[] model = Vectors.read("half.hhm"), index = Vectors.read("model.hhi"), gallery = Vectors.read("pictures.hhg");
        refused("is an index, and a model", () -> Model.load(index));
        refused("is a gallery, and an index", () -> Index.load(gallery));
        refused("is a model, and a gallery", () -> Gallery.open(Vectors.buffers(model).get(5)));
        refused("not one of", () -> Gallery.open(ByteBuffer.allocateDirect(0)));
        refused("cut short", () -> Index.open(Vectors.buffers(Arrays.copyOf(index, index.length - 9)).get(5)));
        for (byte[] file : List.of(model, index, gallery)) file[file.length - 70] ^= 1;
        refused("checksum", () -> Model.load(model));
        refused("checksum", () -> Index.load(index));
        refused("checksum", () -> Gallery.load(ByteBuffer.wrap(gallery)));
    }

    static void newContents() throws Exception {
        Index codes = new Index(1);
        Vectors.same(codes.addCodes(new byte[] {0, 7}), new long[] {0, 1});
        Vectors.same(codes.addCodes(ByteBuffer.wrap(new byte[] {1})), new long[] {2});
        Vectors.same(codes.searchCodes(new byte[1]).toString(),
                "[[Neighbour(id=0, distance=0.0), Neighbour(id=2, distance=1.0), Neighbour(id=1, distance=3.0)]]");
        Vectors.same(codes.searchCodes(new byte[1], 2, 1, new long[0]), List.of(List.of()));
        Vectors.same(codes.searchCodes(new byte[0]), List.of());

        Model decoder = Index.load(Vectors.read("cosine.hhi")).getModel();
        Vectors.same(new Index(decoder, Index.Metric.COSINE).save(), Vectors.read("empty_cosine.hhi"));

        Gallery gallery = new Gallery(pictures().getModel());
        Vectors.same(gallery.add("first", FRAME).toString(), "Added(keypointCount=250, plain=false, duplicate=null)");
        Vectors.same(gallery.add("again", FRAME).getDuplicate(), "first");
        Vectors.check(gallery.add("", Image.argb(new int[99 * 99], 99, 99)).isPlain());
        Vectors.same(Gallery.load(gallery.save()).getNames(), List.of("first", "again", ""));
    }

    /** Distances of 13 and 16 pass a ratio of 813 in 1,000, and Python rounds 812.5 down. */
    static void ratioRounding() {
        byte[] database = new byte[64];
        database[0] = database[32] = database[33] = -1;
        database[1] = 31;
        Vectors.same(Sift256Encoder.embedded().match(CODE, database, 0.8125, false, null).size(), 0);
        Vectors.same(Sift256Encoder.embedded().match(CODE, database, 0.8126, false, null).size(), 1);
    }

    static void immutableResults() throws Exception {
        Gallery gallery = pictures();
        List<Sighting> seen = gallery.find(FRAME);
        Keypoints found = gallery.getModel().extract(FRAME);
        seen.get(0).getCorners()[0]++;
        seen.get(0).getHomography()[0]++;
        found.getCodes()[0]++;
        Vectors.same(seen, gallery.find(FRAME));
        Vectors.same(seen.hashCode(), gallery.find(FRAME).hashCode());
        Vectors.check(!seen.get(0).equals(seen.get(1)));
        Vectors.same(found.getCodes(), gallery.getModel().extract(FRAME).getCodes());
        Index index = new Index(32);
        index.addCodes(CODE);
        allFail(UnsupportedOperationException.class, seen::clear, found::clear, gallery.getNames()::clear,
                index.searchCodes(CODE).get(0)::clear);
        gallery.getModel().close();
        Vectors.check(found.get(0).getStrength() >= found.get(1).getStrength());
    }

    static void useAfterClose() throws Exception {
        Gallery gallery = pictures();
        Model model = gallery.getModel();
        Index index = new Index(model);
        Vectors.check(model == gallery.getModel());
        model.close();
        Model second = gallery.getModel();
        for (AutoCloseable open : List.of(model, index, gallery, index, gallery)) open.close();
        Vectors.same(second.getFeatureCount(), 128);
        allFail(
                IllegalStateException.class,
                model::getKernel, model::getFingerprint, () -> model.encode(ROW), () -> model.extract(FRAME),
                () -> model.match(CODE, CODE), () -> model.knn(CODE, CODE, 1), () -> new Index(model),
                () -> new Gallery(model), index::getCount, index::getModel, index::save, () -> index.add(ROW),
                () -> index.remove(1), () -> index.search(ROW), () -> index.within(CODE, 1), gallery::getNames,
                gallery::getModel, gallery::save, () -> gallery.add("a", FRAME), () -> gallery.remove("a"),
                () -> gallery.find(FRAME));
    }

    static void closeDuringCalls() throws Exception {
        List<Sighting> expected = pictures().find(FRAME);
        for (int round = 0; round < 20; round++) {
            Gallery gallery = pictures();
            CountDownLatch busy = new CountDownLatch(3);
            List<FutureTask<Object>> tasks = new ArrayList<>();
            for (int at = 0; at < 2; at++) {
                tasks.add(new FutureTask<>(() -> fails(IllegalStateException.class, "closed", () -> {
                    for (; ; busy.countDown()) Vectors.same(gallery.find(FRAME), expected);
                }), null));
                new Thread(tasks.get(at)).start();
            }
            busy.await(10, java.util.concurrent.TimeUnit.SECONDS);
            gallery.close();
            for (FutureTask<Object> task : tasks) task.get();
        }
    }

    static void eventually(Callable<Boolean> holds) throws Exception {
        for (int tries = 0; tries < 200 && !holds.call(); tries++) {
            System.gc();
            Thread.sleep(20);
        }
        Vectors.check(holds.call());
    }

    static long residentMegabytes() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/status")).split("VmRSS:")[1].trim().split(" ")[0]) >> 10;
    }

    static void droppedObjects() throws Exception {
        // A model keeps its turned copy of an image. malloc gives 36 MB back to the system at once.
        ByteBuffer pixels = ByteBuffer.allocateDirect(36 << 20);
        Model[] model = {Sift256Model.embedded()};
        refused("not 0", () -> model[0].extract(Image.of(pixels, 3072, 3072, 0, Image.Format.RGBA, 180), 0));
        System.gc();
        long held = residentMegabytes();
        model[0] = null;
        eventually(() -> residentMegabytes() < held - 30);
        Reference.reachabilityFence(pixels);

        byte[] bytes = Vectors.read("pictures.hhg");
        ByteBuffer file = ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
        WeakReference<ByteBuffer> watched = new WeakReference<>(file);
        Gallery gallery = Gallery.open(file);
        file = null;
        System.gc();
        Vectors.check(watched.get() != null && gallery.find(FRAME).size() == 2);
        gallery = null;
        eventually(() -> watched.get() == null);
    }

    static boolean isMapped(String file) throws Exception {
        return Files.readString(Path.of("/proc/self/maps")).contains(file);
    }

    static void assets() throws Exception {
        List<String> warnings = new ArrayList<>();
        Logger logger = Logger.getLogger("halfhash");
        logger.setFilter(record -> !warnings.add(record.getMessage()));
        for (String apk : List.of("stored.apk", "compressed.apk")) {
            var gallery = PostersGallery.embedded(new AssetManager(apk));
            System.gc();
            Thread.sleep(50);
            Vectors.same(isMapped(apk), apk.equals("stored.apk"));
            Vectors.same(warnings.toString().contains("noCompress += \"hhg\""), !isMapped(apk));
            Vectors.same(gallery.save(), Vectors.read("pictures.hhg"));
            gallery.remove("other 3");
            Vectors.same(gallery.getCount(), pictures().getCount() - 1);
            gallery.close();
            eventually(() -> !isMapped(apk));
        }
        fails(FileNotFoundException.class, "halfhash_posters.hhg", () -> PostersGallery.embedded(new AssetManager("empty.apk")));
        logger.setFilter(null);
    }

    public static void main(String[] names) throws Exception {
        for (String name : names) Behaviour.class.getDeclaredMethod(name).invoke(null);
    }
}
