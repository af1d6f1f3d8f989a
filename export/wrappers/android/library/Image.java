package halfhash.halfhash_name;

import java.nio.ByteBuffer;

/**
 * Pixels where they already lie. A camera's frame must stay open while its image is in use.
 *
 * <p>A buffer is read from its position, and is left as it was. The last row needs no padding. A
 * stride of 0 stands for rows with no gap. The image is turned clockwise by 0, 90, 180 or 270
 * degrees, which is what CameraX's {@code rotationDegrees} asks for, and results are in the turned
 * image's pixels. The call that takes an image checks it.
 */
public final class Image {
    /** The order of a pixel's bytes in memory. Alpha is ignored. */
    public enum Format {
        // The runtime has the same order.
        GREY,
        RGB,
        BGR,
        RGBA,
        BGRA,
        YUYV,
        RGB565_LE,
        RGB565_BE
    }

    // Native code reads these.
    private final Span pixels;
    private final int width, height, stride, format, rotation;

    private Image(Span pixels, int width, int height, int stride, Format format, int rotation) {
        this.pixels = pixels;
        this.width = width;
        this.height = height;
        this.stride = stride;
        this.format = format.ordinal();
        this.rotation = rotation;
    }

    /** Pixels in any format. The stride is in bytes. */
    public static Image of(
            ByteBuffer pixels, int width, int height, int stride, Format format, int rotation) {
        return new Image(Span.of(pixels), width, height, stride, format, rotation);
    }

    /** Pixels in any format. The stride is in bytes. */
    public static Image of(
            byte[] pixels, int width, int height, int stride, Format format, int rotation) {
        return new Image(Span.of(pixels), width, height, stride, format, rotation);
    }

    /** A byte for each pixel, such as a camera's Y plane. */
    public static Image grey(ByteBuffer pixels, int width, int height, int stride, int rotation) {
        return of(pixels, width, height, stride, Format.GREY, rotation);
    }

    /** A byte for each pixel, such as the start of an NV21 frame. */
    public static Image grey(byte[] pixels, int width, int height, int stride, int rotation) {
        return of(pixels, width, height, stride, Format.GREY, rotation);
    }

    public static Image grey(ByteBuffer pixels, int width, int height) {
        return grey(pixels, width, height, 0, 0);
    }

    public static Image grey(byte[] pixels, int width, int height) {
        return grey(pixels, width, height, 0, 0);
    }

    /** What {@code Bitmap.getPixels} gives. As there, the stride is in pixels. */
    public static Image argb(int[] pixels, int width, int height, int stride, int rotation) {
        if (stride < 0 || stride > Integer.MAX_VALUE / 4) {
            throw new IllegalArgumentException(
                    "The stride is " + stride + " pixels, and must be from 0 to 536870911.");
        }
        // Every ABI of Android is little-endian.
        return new Image(Span.of(pixels), width, height, 4 * stride, Format.BGRA, rotation);
    }

    public static Image argb(int[] pixels, int width, int height) {
        return argb(pixels, width, height, 0, 0);
    }
}
