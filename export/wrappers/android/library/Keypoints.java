package halfhash.halfhash_name;

import java.nio.FloatBuffer;
import java.util.AbstractList;
import java.util.List;
import java.util.RandomAccess;

/** An immutable list of an image's keypoints, strongest first, with their codes. */
public final class Keypoints extends AbstractList<Keypoint> implements RandomAccess {
    private final List<Keypoint> keypoints;
    private final byte[] codes;

    Keypoints(FloatBuffer fields, byte[] codes) {
        keypoints = new Results<>(fields.limit() / 5, at -> read(fields, 5 * at));
        this.codes = codes;
    }

    /** A new copy of the codes, in the keypoints' order. */
    public byte[] getCodes() {
        return codes.clone();
    }

    @Override
    public int size() {
        return keypoints.size();
    }

    @Override
    public Keypoint get(int at) {
        return keypoints.get(at);
    }

    private static Keypoint read(FloatBuffer fields, int at) {
        float x = fields.get(at), y = fields.get(at + 1);
        return new Keypoint(x, y, fields.get(at + 2), fields.get(at + 3), fields.get(at + 4));
    }
}
