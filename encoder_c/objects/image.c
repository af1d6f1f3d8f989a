/* Checking a caller's image against its buffer, and turning it upright. */
#include "object.h"

/* A turn reads this many rows together, so that they stay in the cache. */
enum { OBJECTS_TILE = 32 };

/* In the order of halfhash_format. */
static const uint8_t objects_pixel_bytes[] = {1, 3, 3, 4, 4, 2, 2, 2};

/* Fills `to` row by row. In `from`, its next pixel is `across` bytes on, and its next row `down`.
 */
static inline void objects_gather(uint8_t *to, size_t width, size_t height, const uint8_t *from,
                                  ptrdiff_t across, ptrdiff_t down, size_t pixel) {
    for (size_t left = 0; left < width; left += OBJECTS_TILE)
        for (size_t y = 0; y < height; y++)
            for (size_t x = left; x < core_min_size(left + OBJECTS_TILE, width); x++)
                for (size_t byte = 0; byte < pixel; byte++)
                    to[(y * width + x) * pixel + byte] =
                        (from + ((ptrdiff_t)x * across + (ptrdiff_t)y * down))[byte];
}

/* Each pixel of YUYV starts with its Y, and only that is read, so its pixels turn like any others.
 */
static int objects_turn(halfhash_object *object, const uint8_t **pixels, int32_t rotation) {
    halfhash_image *image = &object->image;
    const size_t pixel = objects_pixel_bytes[image->format];
    const size_t width = rotation == 180 ? image->width : image->height;
    const size_t height = rotation == 180 ? image->height : image->width;
    const ptrdiff_t right = rotation == 90 ? (ptrdiff_t)pixel : -(ptrdiff_t)pixel;
    const ptrdiff_t below = rotation == 270 ? (ptrdiff_t)image->stride : -(ptrdiff_t)image->stride;
    const uint8_t *first = *pixels + (right < 0 ? (image->width - 1) * pixel : 0) +
                           (below < 0 ? (image->height - 1) * image->stride : 0);
    const ptrdiff_t across = rotation == 180 ? right : below;
    const ptrdiff_t down = rotation == 180 ? below : right;
    OBJECTS_TRY(objects_reserve(object, OBJECTS_TURNED, width * height, pixel));
    uint8_t *turned = (uint8_t *)object->buffers[OBJECTS_TURNED].bytes;
    if (pixel == 1) /* A camera's Y plane gets a loop of its own. */
        objects_gather(turned, width, height, first, across, down, 1);
    else
        objects_gather(turned, width, height, first, across, down, pixel);
    *pixels = turned, image->width = width, image->height = height, image->stride = 0;
    return HALFHASH_DONE;
}

int halfhash_object_set_image(halfhash_object *object, const void *pixels, size_t size,
                              int32_t width, int32_t height, int32_t stride, int format,
                              int32_t rotation) {
    halfhash_image *image = &object->image;
    image->pixels = NULL;
    if (width < 1 || height < 1 || width > HALFHASH_MAX_SIDE || height > HALFHASH_MAX_SIDE)
        return objects_refuse(object, "The image has # x # pixels. Each side must be 1 to 8192.",
                              width, height);
    if (format < 0 || format >= (int)sizeof objects_pixel_bytes)
        return objects_refuse(object, "There is no pixel format #.", format, 0);
    if (rotation < 0 || rotation > 270 || rotation % 90)
        return objects_refuse(object, "The rotation must be 0, 90, 180 or 270, not #.", rotation,
                              0);
    const int32_t row = width * objects_pixel_bytes[format];
    if (stride && stride < row)
        return objects_refuse(object, "The stride is # bytes, and a row's pixels take #.", stride,
                              row);
    image->width = (size_t)width, image->height = (size_t)height, image->format = format;
    image->stride = (size_t)(stride ? stride : row);
    const uint64_t needed = (uint64_t)(height - 1) * image->stride + (uint64_t)row;
    if (needed > size)
        return objects_refuse(object, "The buffer has # bytes, and the image needs at least #.",
                              (ptrdiff_t)size, needed >> 31 ? INT32_MAX : (ptrdiff_t)needed);
    const uint8_t *upright = (const uint8_t *)pixels;
    if (rotation)
        OBJECTS_TRY(objects_turn(object, &upright, rotation));
    image->pixels = upright;
    return HALFHASH_DONE;
}

/* An image serves one call, so that no later one can read pixels that have gone. */
static int objects_take_image(halfhash_object *object, halfhash_image *image) {
    core_copy_bytes(image, &object->image, sizeof *image);
    object->image.pixels = NULL;
    return image->pixels ? HALFHASH_DONE : objects_refuse(object, "No image was set.", 0, 0);
}
