/* The pyramid's filter along a line, by shuffles. See simd/common.h for how this file is used.
 *
 * Primitives: load_lanes, splat_u32, swizzle, and weigh_pairs as in grey_body.h. */

#define HALVES ISA(simd_halves)
#define WIDTH sizeof(VECTOR)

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
