package halfhash.halfhash_name;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * One object of the C layer, which checks all values and words all errors.
 *
 * <p>A caller holds this object's lock from its call until it has read the results. The native
 * methods are not static, so that the VM cannot collect the object while one of them runs.
 */
final class Native {
    // The C layer has the same numbers.
    static final int MODEL = 0, INDEX = 1, GALLERY = 2;
    static final int FEATURES = 0, BITS = 1, BYTES = 2, COUNT = 3, FINGERPRINT = 4;

    static {
        System.loadLibrary("halfhash_name");
    }

    private long address = allocate(); // Native code throws IllegalStateException once it is 0.
    private final Reaper reaper = new Reaper(this, address);
    private Model model;

    private interface Start {
        void on(Native object);
    }

    private Native() {}

    private static Native started(Start start) {
        Native object = new Native();
        try {
            start.on(object);
            return object;
        } catch (RuntimeException | Error failure) {
            object.close();
            throw failure;
        }
    }

    static Native load(int kind, Span file) {
        return started(object -> object.openFile(kind, file, false));
    }

    static Native open(int kind, ByteBuffer buffer) {
        Span file = Span.of(buffer);
        if (!file.isDirect()) {
            return load(kind, file);
        }
        return started(
                object -> {
                    object.reaper.keep(file);
                    object.openFile(kind, file, true);
                });
    }

    static Native newIndex(int codeSize) {
        return started(object -> object.createIndex(null, codeSize, 0));
    }

    synchronized Native newIndex(Index.Metric metric) {
        return started(object -> object.createIndex(this, 0, metric.ordinal()));
    }

    synchronized Native newGallery(int keypointCount) {
        return started(object -> object.createGallery(this, keypointCount));
    }

    synchronized void close() {
        address = 0;
        model = null;
        reaper.free();
    }

    private synchronized boolean isOpen() {
        return address != 0;
    }

    /** A copy of an index's or a gallery's model, or null if it has none. */
    synchronized Model model() {
        if (fact(FEATURES) != 0 && (model == null || !model.object.isOpen())) {
            model = Model.load(saveModel());
        }
        return model;
    }

    ByteBuffer numbers(int number) {
        return ByteBuffer.wrap(result(number)).order(ByteOrder.nativeOrder());
    }

    private static native long allocate();

    static native void free(long address);

    /** The model in the library, if the module was exported with one. */
    static native ByteBuffer embeddedFile();

    /** Fills `pose` with a rotation and a translation, and tells whether there is one. */
    static native boolean pose(
            Span homography, int width, int height, Span camera, float realWidth, float[] pose);

    private native void openFile(int kind, Span file, boolean inPlace);

    private native void createIndex(Native model, int codeSize, int metric);

    private native void createGallery(Native model, int keypointCount);

    private native byte[] saveModel();

    // These leave nothing to read afterwards, and take the lock themselves.

    synchronized native long fact(int which);

    synchronized native String kernel();

    synchronized native byte[] save();

    synchronized native byte[] encode(int type, Span rows);

    synchronized native void removeRows(Span ids);

    synchronized native void removePicture(Span name);

    // These leave results, which the C layer's header describes.

    native byte[] result(int number);

    native void extract(Image image, int keypointCount);

    native void knn(Span queries, Span database, int k);

    native void match(Span queries, Span database, double ratio, boolean mutual, int maxDistance);

    native void addRows(int type, Span rows, Span ids);

    native void search(int type, Span queries, int k, double effort, Span allowed);

    native void within(Span codes, int radius);

    native void pictures();

    native void addPicture(Span name, Image image);

    native void find(Image image);
}
