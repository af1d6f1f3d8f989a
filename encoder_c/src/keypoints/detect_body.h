/* A level's lines, the detector's responses and their maxima. See simd/common.h for how this file
 * is used.
 *
 * Primitives, besides load, splat_u32 and lanes_below:
 *   max_i32(a, b), scale_i16(a, b)
 *   store_low_bytes(p, a)        the low byte of each 16-bit lane, in order
 *   store_products(p, a, b, c)   a * b - c * c of each int16 lane, in order, as int32 */

/* Unsigned, since lanes past the end of a line hold any value and may wrap. */
#define HALVES ISA(simd_halves)
#define SHORTS ISA(simd_shorts)
#define AT(line, x) ((HALVES)ISA(simd_load)((line) + (x)))

TARGET INLINE void ISA(keypoints_weigh_columns)(const int16_t *const *lines, int filter,
                                                size_t count, int16_t *exact, uint8_t *pixels) {
    const size_t idle = keypoints_idle_taps(filter);
    const int16_t *line[KEYPOINTS_TAPS];
    UNROLL for (size_t tap = idle; tap < KEYPOINTS_TAPS - idle; tap++) { line[tap] = lines[tap]; }
    for (size_t x = 0; x < count; x += sizeof(VECTOR) / 2) {
        HALVES sums = {0};
        UNROLL for (size_t tap = idle; tap < KEYPOINTS_TAPS - idle; tap++) {
            const VECTOR weight = ISA(simd_splat_u32)(keypoints_filters[filter][tap] * 0x800080u);
            sums += (HALVES)ISA(simd_scale_i16)(ISA(simd_load)(line[tap] + x), weight);
        }
        __builtin_memcpy(exact + x, &sums, sizeof sums);
        ISA(simd_store_low_bytes)(pixels + x, (VECTOR)((sums + 64) >> 7));
    }
}

TARGET static void ISA(keypoints_filter_columns)(const int16_t *const *lines, int filter,
                                                 size_t count, int16_t *exact, uint8_t *pixels) {
    if (filter == KEYPOINTS_WIDE)
        ISA(keypoints_weigh_columns)(lines, KEYPOINTS_WIDE, count, exact, pixels);
    else
        ISA(keypoints_weigh_columns)(lines, KEYPOINTS_NARROW, count, exact, pixels);
}

TARGET static void ISA(keypoints_respond)(const int16_t *above, const int16_t *middle,
                                          const int16_t *below, size_t count, int32_t *responses) {
    for (size_t x = 1; x + 1 < count; x += sizeof(VECTOR) / 2) {
        const HALVES twice = AT(middle, x) + AT(middle, x);
        const HALVES xx = AT(middle, x - 1) + AT(middle, x + 1) - twice;
        const HALVES yy = AT(above, x) + AT(below, x) - twice;
        const HALVES xy = AT(above, x - 1) - AT(above, x + 1) - AT(below, x - 1) + AT(below, x + 1);
        ISA(simd_store_products)(responses + x, (VECTOR)xx, (VECTOR)yy, (VECTOR)((SHORTS)xy >> 2));
    }
}

TARGET INLINE VECTOR ISA(keypoints_max_of_four)(const int32_t *line, const int32_t *beside) {
    return ISA(simd_max_i32)(ISA(simd_max_i32)(ISA(simd_load)(line - 1), ISA(simd_load)(line)),
                             ISA(simd_max_i32)(ISA(simd_load)(line + 1), ISA(simd_load)(beside)));
}

TARGET static size_t ISA(keypoints_find_maxima)(const int32_t *above, const int32_t *middle,
                                                const int32_t *below, size_t first, size_t end,
                                                int32_t threshold, uint16_t *columns) {
    const VECTOR floor = ISA(simd_splat_u32)((uint32_t)threshold);
    size_t count = 0;
    for (; first < end; first += 32) {
        uint32_t found = 0;
        SIMD_UNROLL_UNLESS_SMALL for (size_t lane = 0; lane < 32; lane += sizeof(VECTOR) / 4) {
            const size_t x = first + lane;
            const VECTOR before = ISA(keypoints_max_of_four)(above + x, middle + x - 1);
            const VECTOR after = ISA(keypoints_max_of_four)(below + x, middle + x + 1);
            const VECTOR bar = ISA(simd_max_i32)(ISA(simd_max_i32)(before, floor),
                                                 (VECTOR)((ISA(simd_words))after - 1));
            found |= ISA(simd_lanes_below)(bar, ISA(simd_load)(middle + x)) << lane;
        }
        if (end - first < 32)
            found &= (UINT32_C(1) << (end - first)) - 1;
        /* Most blocks have under three maxima, and taking two blindly spares a mispredicted loop.
         */
        do {
            UNROLL for (size_t i = 0; i < 2; i++, found &= found - 1) {
                columns[count] =
                    (uint16_t)(first + (size_t)__builtin_ctz(found | UINT32_C(1) << 31));
                count += found != 0;
            }
        } while (found);
    }
    return count;
}

#undef HALVES
#undef SHORTS
#undef AT
