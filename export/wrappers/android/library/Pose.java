package halfhash.halfhash_name;

import java.util.Arrays;

/** Where a picture is: its point p lies at rotation * p + translation for the camera. */
public final class Pose {
    private final float[] rotation;
    private final float[] translation;

    Pose(float[] rotation, float[] translation) {
        this.rotation = rotation;
        this.translation = translation;
    }

    /** A 3 x 3 matrix, row by row. */
    public float[] getRotation() {
        return rotation.clone();
    }

    /** The picture's centre: to the right of the camera, below it and in front of it. */
    public float[] getTranslation() {
        return translation.clone();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Pose && Arrays.deepEquals(fields(), ((Pose) other).fields());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(fields());
    }

    @Override
    public String toString() {
        return "Pose(rotation=" + Arrays.toString(rotation)
                + ", translation=" + Arrays.toString(translation) + ")";
    }

    private Object[] fields() {
        return new Object[] {rotation, translation};
    }
}
