/* Grey levels, and the pyramid's filter along a line. See simd/common.h for how this file is used.
 *
 * Primitives, besides load, load_lanes, splat_u32, swizzle and pack_bytes:
 *   weigh_pairs(bytes, weights)   for each pair of bytes, the sum of their products, up to 2^15 */

#define HALVES ISA(simd_halves)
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

/* The weights of `tap` and tap + 1, as one 16-bit lane. */
INLINE uint32_t ISA(keypoints_tap_pair)(int filter, size_t tap, bool reversed) {
    const uint8_t *weights = keypoints_filters[filter];
    const size_t first = reversed ? KEYPOINTS_TAPS - 1 - tap : tap;
    return (uint32_t)(weights[first] | weights[reversed ? first - 1 : first + 1] << 8);
}

/* Each 16-byte lane makes 8 values from 12 pixels. One load serves two pairs of taps. */
TARGET INLINE void ISA(keypoints_weigh_line)(const uint8_t *line, int filter, size_t count,
                                             int16_t *shrunk) {
    static const uint8_t order[2][16] = {{0, 1, 1, 2, 3, 4, 4, 5, 6, 7, 7, 8, 9, 10, 10, 11},
                                         {2, 3, 3, 4, 5, 6, 6, 7, 8, 9, 9, 10, 11, 12, 12, 13}};
    const VECTOR indices[2] = {ISA(simd_load_lanes)(order[0], 0),
                               ISA(simd_load_lanes)(order[1], 0)};
    const size_t idle = keypoints_idle_taps(filter);
    line += keypoints_first_tap(0);
    for (size_t x = 0; x < count; x += WIDTH / 2, line += 3 * WIDTH / 4) {
        HALVES sums = {0};
        UNROLL for (size_t tap = idle; tap < KEYPOINTS_TAPS - idle; tap += 2) {
            const size_t second = (tap - idle) / 2 % 2;
            const VECTOR loaded = ISA(simd_load_lanes)(line + tap - 2 * second, 12);
            const uint32_t weights = ISA(keypoints_tap_pair)(filter, tap, false) |
                                     ISA(keypoints_tap_pair)(filter, tap, true) << 16;
            sums += (HALVES)ISA(simd_weigh_pairs)(ISA(simd_swizzle)(loaded, indices[second]),
                                                  ISA(simd_splat_u32)(weights));
        }
        sums >>= 1;
        __builtin_memcpy(shrunk + x, &sums, WIDTH);
    }
}

TARGET static void ISA(keypoints_filter_line)(const uint8_t *line, int filter, size_t count,
                                              int16_t *shrunk) {
    if (filter == KEYPOINTS_WIDE)
        ISA(keypoints_weigh_line)(line, KEYPOINTS_WIDE, count, shrunk);
    else
        ISA(keypoints_weigh_line)(line, KEYPOINTS_NARROW, count, shrunk);
}

#undef HALVES
#undef WIDTH
