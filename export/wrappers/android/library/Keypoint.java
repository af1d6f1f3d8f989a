package halfhash.halfhash_name;

import java.util.Arrays;

/** A keypoint, in the pixels of the turned image. */
public final class Keypoint {
    private final float x;
    private final float y;
    private final float size;
    private final float angle;
    private final float strength;

    Keypoint(float x, float y, float size, float angle, float strength) {
        this.x = x;
        this.y = y;
        this.size = size;
        this.angle = angle;
        this.strength = strength;
    }

    public float getX() {
        return x;
    }

    public float getY() {
        return y;
    }

    public float getSize() {
        return size;
    }

    /** In degrees from 0 to 360, from the x axis toward the y axis. */
    public float getAngle() {
        return angle;
    }

    /** Only its order has a meaning. */
    public float getStrength() {
        return strength;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Keypoint && Arrays.equals(fields(), ((Keypoint) other).fields());
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(fields());
    }

    @Override
    public String toString() {
        return "Keypoint(x=" + x + ", y=" + y + ", size=" + size + ", angle=" + angle
                + ", strength=" + strength + ")";
    }

    private Object[] fields() {
        return new Object[] {x, y, size, angle, strength};
    }
}
