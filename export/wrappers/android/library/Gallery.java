package halfhash.halfhash_name;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Named pictures, which it finds in frames. Threads can share a gallery, and take turns. */
public final class Gallery implements AutoCloseable {
    private final Native object;

    /** An empty gallery with its own copy of a pixel model, to keep this many keypoints of each. */
    public Gallery(Model model, int keypointCount) {
        this(model.object.newGallery(keypointCount));
    }

    /** An empty gallery that keeps 250 keypoints of each picture. */
    public Gallery(Model model) {
        this(model, 250);
    }

    private Gallery(Native object) {
        this.object = object;
    }

    /** Copies a gallery's file, and checks all of it. */
    public static Gallery load(byte[] file) {
        return new Gallery(Native.load(Native.GALLERY, Span.of(file)));
    }

    /** Copies a gallery's file, and checks all of it. */
    public static Gallery load(ByteBuffer file) {
        return new Gallery(Native.load(Native.GALLERY, Span.of(file)));
    }

    /**
     * Uses a mapped or direct buffer in place, and keeps it alive. Its bytes must not change until
     * {@link #close}. A heap buffer is copied.
     */
    public static Gallery open(ByteBuffer file) {
        return new Gallery(Native.open(Native.GALLERY, file));
    }

    /** The number of pictures. */
    public int getCount() {
        return (int) object.fact(Native.COUNT);
    }

    /** A copy of its model that outlives the gallery. */
    public Model getModel() {
        return object.model();
    }

    /** In the order in which the pictures were added. */
    public List<String> getNames() {
        synchronized (object) {
            object.pictures();
            return listedNames();
        }
    }

    /** Adds a picture, in place of any with the same name. */
    public Added add(String name, Image image) {
        synchronized (object) {
            object.addPicture(encoded(name), image);
            List<String> same = listedNames();
            IntBuffer facts = object.numbers(2).asIntBuffer();
            return new Added(facts.get(0), facts.get(1) != 0, same.isEmpty() ? null : same.get(0));
        }
    }

    /** A name that is not there is passed over. */
    public void remove(String name) {
        object.removePicture(encoded(name));
    }

    /** The pictures in a frame, best first, and each at most once. */
    public List<Sighting> find(Image frame) {
        synchronized (object) {
            object.find(frame);
            IntBuffer fields = object.numbers(0).asIntBuffer();
            FloatBuffer numbers = object.numbers(2).asFloatBuffer();
            List<Sighting> seen = new ArrayList<>();
            for (String name : listedNames()) {
                fields.get(); // the name's size
                int width = fields.get(), height = fields.get(), inliers = fields.get();
                float[] corners = new float[8], homography = new float[9];
                numbers.get(corners).get(homography);
                seen.add(new Sighting(name, width, height, inliers, corners, homography));
            }
            return Collections.unmodifiableList(seen);
        }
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

    /** JNI's own strings would spell a zero and an emoji otherwise than Python does. */
    private static Span encoded(String name) {
        if (!UTF_8.newEncoder().canEncode(name)) {
            throw new IllegalArgumentException(
                    "The name holds half of a surrogate pair, and must be whole characters.");
        }
        return Span.of(name.getBytes(UTF_8));
    }

    private List<String> listedNames() {
        IntBuffer fields = object.numbers(0).asIntBuffer();
        byte[] text = object.result(1);
        List<String> names = new ArrayList<>();
        for (int at = 0, start = 0; at < fields.limit(); start += fields.get(at), at += 4) {
            names.add(new String(text, start, fields.get(at), UTF_8));
        }
        return Collections.unmodifiableList(names);
    }
}
