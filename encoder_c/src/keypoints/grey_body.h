/* Pixels to grey levels. See simd/common.h for how this file is used.
 *
 * Primitives, besides load, load_lanes, splat_u32, swizzle and pack_bytes:
 *   weigh_pairs(bytes, weights)   for each pair of bytes, the sum of their products, up to 2^15 */

#define WIDTH sizeof(VECTOR)

TARGET static void ISA(keypoints_to_grey)(const uint8_t *pixels, const keypoints_channels *channels,
                                          size_t count, uint8_t *grey) {
    /* Green is shared between the two pairs, so that the weights of each add up to 128. */
    const VECTOR weights = ISA(simd_splat_u32)(KEYPOINTS_RED | (128 - KEYPOINTS_RED) << 8 |
                                               KEYPOINTS_BLUE << 16 | (128 - KEYPOINTS_BLUE) << 24);
    const size_t size = channels->size;
    if (size == 1 && count >= WIDTH) {
        for (size_t x = 0; x + WIDTH < count; x += WIDTH)
            __builtin_memcpy(grey + x, pixels + x, WIDTH);
        __builtin_memcpy(grey + count - WIDTH, pixels + count - WIDTH, WIDTH);
        return;
    }
    uint8_t order[16];
    for (size_t i = 0; i < 16; i++)
        order[i] = (uint8_t)(i / 4 * size + (i % 2   ? channels->green
                                             : i % 4 ? channels->blue
                                                     : channels->red));
    const VECTOR indices = ISA(simd_load_lanes)(order, 0);
    size_t x = 0;
    /* A lane loads 16 bytes for its 4 pixels, which can reach 4 pixels further. */
    for (; x + WIDTH + 4 <= count; x += WIDTH) {
        VECTOR lumas[4];
        UNROLL for (size_t v = 0; v < 4; v++) {
            const VECTOR loaded =
                ISA(simd_load_lanes)(pixels + (x + v * WIDTH / 4) * size, 4 * size);
            const ISA(simd_words) pairs =
                (ISA(simd_words))ISA(simd_weigh_pairs)(ISA(simd_swizzle)(loaded, indices), weights);
            lumas[v] = (VECTOR)(((pairs & 0xFFFF) + (pairs >> 16) + 128) >> 8);
        }
        const VECTOR packed = ISA(simd_pack_bytes)(lumas);
        __builtin_memcpy(grey + x, &packed, WIDTH);
    }
    keypoints_to_grey_portable(pixels + x * size, channels, count - x, grey + x);
}

#undef WIDTH
