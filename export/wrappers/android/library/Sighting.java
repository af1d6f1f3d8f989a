package halfhash.halfhash_name;

import java.util.Arrays;

/** A gallery's picture in a frame. Each array that it gives is a new copy. */
public final class Sighting {
    private final String name;
    private final int width;
    private final int height;
    private final int inliers;
    private final float[] corners;
    private final float[] homography;

    Sighting(String name, int width, int height, int inliers, float[] corners, float[] homography) {
        this.name = name;
        this.width = width;
        this.height = height;
        this.inliers = inliers;
        this.corners = corners;
        this.homography = homography;
    }

    public String getName() {
        return name;
    }

    /** Of the picture in pixels, as it was added. */
    public int getWidth() {
        return width;
    }

    /** Of the picture in pixels, as it was added. */
    public int getHeight() {
        return height;
    }

    /** The keypoints that agree with the homography. */
    public int getInliers() {
        return inliers;
    }

    /** The x and y of each corner in the frame, clockwise from the picture's top left. */
    public float[] getCorners() {
        return corners.clone();
    }

    /** From the picture's pixels to the frame's, row by row, as Matrix.setValues takes it. */
    public float[] getHomography() {
        return homography.clone();
    }

    /**
     * Where the picture is, in the unit of {@code realWidth}.
     *
     * @param cameraMatrix {fx, skew, cx, 0, fy, cy, 0, 0, 1}, in the turned frame's pixels
     * @param realWidth the width of the picture in the world
     */
    public Pose pose(float[] cameraMatrix, float realWidth) {
        Span camera = Span.of(cameraMatrix);
        float[] pose = new float[12];
        if (cameraMatrix.length != 9
                || !Native.pose(Span.of(homography), width, height, camera, realWidth, pose)) {
            throw new IllegalArgumentException(
                    "A pose needs the camera matrix {fx, skew, cx, 0, fy, cy, 0, 0, 1} and a width"
                            + " above 0, not " + Arrays.toString(cameraMatrix) + " and "
                            + realWidth + ".");
        }
        return new Pose(Arrays.copyOf(pose, 9), Arrays.copyOfRange(pose, 9, 12));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Sighting
                && Arrays.deepEquals(fields(), ((Sighting) other).fields());
    }

    @Override
    public int hashCode() {
        return Arrays.deepHashCode(fields());
    }

    @Override
    public String toString() {
        return "Sighting(name=" + name + ", width=" + width + ", height=" + height
                + ", inliers=" + inliers + ", corners=" + Arrays.toString(corners)
               
                + ", homography=" + Arrays.toString(homography) + ")";
    }

    private Object[] fields() {
        return new Object[] {name, width, height, inliers, corners, homography};
    }
}
