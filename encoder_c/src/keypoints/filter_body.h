/* Grey levels and the pyramid's filter. See simd/common.h for how this file is used.
 *
 * Primitives, besides load, load_lanes, splat_u32, swizzle, zip and pack_bytes:
 *   weigh_pairs(bytes, weights)   for each pair of bytes, the sum of their products, up to 2^15
 *   pack_lanes(a, b)              the low bytes of a's, then b's, 16-bit values in each 16-byte
 * lane store_low_bytes(p, a)         the low byte of each 16-bit value, in order */

#define HALVES ISA(simd_halves)
#define WIDTH sizeof(VECTOR)

TARGET static void ISA(keypoints_to_grey)(const uint8_t *pixels, const keypoints_channels *channels,
                                          size_t count, uint8_t *grey) {
    /* Green is shared between the two pairs, so that the weights of each add up to 128. */
    const VECTOR weights = ISA(simd_splat_u32)(KEYPOINTS_RED | (128 - KEYPOINTS_RED) << 8 |
                                               KEYPOINTS_BLUE << 16 | (128 - KEYPOINTS_BLUE) << 24);
    const size_t size = channels->size;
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

TARGET INLINE void ISA(keypoints_weigh_columns)(const uint8_t *const *rows, int filter,
                                                size_t count, uint8_t *line) {
    const size_t idle = keypoints_idle_taps(filter);
    const uint8_t *row[KEYPOINTS_TAPS];
    UNROLL for (size_t tap = idle; tap < KEYPOINTS_TAPS - idle; tap++) { row[tap] = rows[tap]; }
    for (size_t next = 0; next < count; next += WIDTH) {
        const size_t x = core_min_size(next, count - WIDTH); /* The last block overlaps. */
        HALVES low = (HALVES)ISA(simd_splat_u32)(128 << 16 | 128), high = low;
        UNROLL for (size_t tap = idle; tap < KEYPOINTS_TAPS - idle; tap += 2) {
            const VECTOR weights =
                ISA(simd_splat_u32)(ISA(keypoints_tap_pair)(filter, tap, false) * 0x10001);
            const VECTOR a = ISA(simd_load)(row[tap] + x), b = ISA(simd_load)(row[tap + 1] + x);
            low += (HALVES)ISA(simd_weigh_pairs)(ISA(simd_zip)(a, b, 1, false), weights);
            high += (HALVES)ISA(simd_weigh_pairs)(ISA(simd_zip)(a, b, 1, true), weights);
        }
        const VECTOR packed = ISA(simd_pack_lanes)((VECTOR)(low >> 8), (VECTOR)(high >> 8));
        __builtin_memcpy(line + x, &packed, WIDTH);
    }
}

TARGET static void ISA(keypoints_filter_columns)(const uint8_t *const *rows, int filter,
                                                 size_t count, uint8_t *line) {
    if (count < WIDTH)
        keypoints_filter_columns_portable(rows, filter, count, line);
    else if (filter == KEYPOINTS_WIDE)
        ISA(keypoints_weigh_columns)(rows, KEYPOINTS_WIDE, count, line);
    else
        ISA(keypoints_weigh_columns)(rows, KEYPOINTS_NARROW, count, line);
}

/* Each 16-byte lane makes 8 pixels from 12. One load serves two pairs of taps. */
TARGET INLINE void ISA(keypoints_weigh_line)(const uint8_t *line, int filter, size_t count,
                                             int16_t *exact, uint8_t *pixels) {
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
        const HALVES halved = sums >> 1;
        __builtin_memcpy(exact + x, &halved, WIDTH);
        ISA(simd_store_low_bytes)(pixels + x, (VECTOR)((sums + 128) >> 8));
    }
}

TARGET static void ISA(keypoints_filter_line)(const uint8_t *line, int filter, size_t count,
                                              int16_t *exact, uint8_t *pixels) {
    if (filter == KEYPOINTS_WIDE)
        ISA(keypoints_weigh_line)(line, KEYPOINTS_WIDE, count, exact, pixels);
    else
        ISA(keypoints_weigh_line)(line, KEYPOINTS_NARROW, count, exact, pixels);
}

#undef HALVES
#undef WIDTH
