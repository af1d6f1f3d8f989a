/* The detector's responses and their maxima. See simd/common.h for how this file is used.
 *
 * Primitives, besides load, splat_u32 and lanes_below:
 *   max_i32(a, b)
 *   store_products(p, a, b, c)   a * b - c * c of each int16 lane, in order, as int32 */

/* Unsigned, since lanes past the end of a line hold any value and may wrap. */
#define HALVES ISA(simd_halves)
#define SHORTS ISA(simd_shorts)
#define AT(line, x) ((HALVES)ISA(simd_load)((line) + (x)))

TARGET static void ISA(keypoints_respond)(const int16_t *above, const int16_t *middle,
                                          const int16_t *below, size_t count, int32_t *responses) {
    for (size_t x = 1; x + 1 < count; x += sizeof(VECTOR) / 2) {
        const HALVES twice = AT(middle, x) + AT(middle, x);
        const HALVES xx = AT(middle, x - 1) + AT(middle, x + 1) - twice;
        const HALVES yy = AT(above, x) + AT(below, x) - twice;
        const HALVES xy = AT(above, x - 1) - AT(above, x + 1) - AT(below, x - 1) + AT(below, x + 1);
        ISA(simd_store_products)(
            responses + x, (VECTOR)(xx - (HALVES)((SHORTS)yy >> KEYPOINTS_EDGE_SHIFT)),
            (VECTOR)(yy - (HALVES)((SHORTS)xx >> KEYPOINTS_EDGE_SHIFT)), (VECTOR)((SHORTS)xy >> 2));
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
        UNROLL for (size_t lane = 0; lane < 32; lane += sizeof(VECTOR) / 4) {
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
