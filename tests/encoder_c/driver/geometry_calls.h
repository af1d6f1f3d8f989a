/* The driver's requests of tests/encoder_c/test_geometry.py. Each buffer has exactly the size that
 * the runtime needs, and `nulls` has a bit for each pointer, in the order of the arguments. */
#include "halfhash_geometry.h"

static const float *get_floats(int slot, size_t *count) {
    *count = get_word();
    uint8_t *bytes = platform_buffer(slot, *count, AT_END);
    platform_read(bytes, *count);
    *count /= sizeof(float);
    return (const float *)(void *)bytes;
}

static void find_homography(void) {
    const uint32_t nulls = get_word(), shortfall = get_word();
    size_t count, n_inliers = 1;
    const float threshold = *get_floats(0, &count);
    const halfhash_point *a = (const halfhash_point *)get_floats(1, &count);
    const halfhash_point *b = (const halfhash_point *)get_floats(2, &count);
    count /= 2;
    const size_t size = halfhash_find_homography_size(count) - shortfall;
    float *homography = (float *)(void *)dirty_buffer(3, 9 * sizeof(float), AT_END);
    uint8_t *inliers = dirty_buffer(4, count, offset), *memory = dirty_buffer(5, size, offset);
    put_word((uint32_t)halfhash_find_homography(
        UNLESS_NULL(0, a), UNLESS_NULL(1, b), count, threshold, UNLESS_NULL(2, homography),
        UNLESS_NULL(3, inliers), UNLESS_NULL(4, &n_inliers), UNLESS_NULL(5, memory), size));
    put_word((uint32_t)n_inliers);
    put_bytes(homography, 9 * sizeof(float));
    put_bytes(inliers, count);
}

static void find_pose(void) {
    const uint32_t nulls = get_word(), width = get_word(), height = get_word();
    size_t count;
    const float *homography = get_floats(0, &count), *camera = get_floats(1, &count);
    const float real_width = *get_floats(2, &count);
    float *rotation = (float *)(void *)dirty_buffer(3, 9 * sizeof(float), AT_END);
    float *translation = (float *)(void *)dirty_buffer(4, 3 * sizeof(float), AT_END);
    put_word((uint32_t)halfhash_pose(UNLESS_NULL(0, homography), width, height,
                                     UNLESS_NULL(1, camera), real_width, UNLESS_NULL(2, rotation),
                                     UNLESS_NULL(3, translation)));
    put_bytes(rotation, 9 * sizeof(float));
    put_bytes(translation, 3 * sizeof(float));
}
