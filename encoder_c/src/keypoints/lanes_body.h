/* The arithmetic of describe_body.h on vectors. See simd/common.h for how this file is used.
 *
 * Primitives, besides load: min_i16, max_i16, abs_i16, excess_u16 and scale_i16. */

#define VALUES ISA(simd_shorts)
#define WORDS ISA(simd_words)
#define LANES (sizeof(VECTOR) / 2)
#define STEP INLINE
#define EACH UNROLL

#define KEYPOINTS_BINARY(name, primitive)                                                          \
    TARGET INLINE VALUES ISA(name)(VALUES a, VALUES b) {                                           \
        return (VALUES)ISA(primitive)((VECTOR)a, (VECTOR)b);                                       \
    }
KEYPOINTS_BINARY(keypoints_min, simd_min_i16)
KEYPOINTS_BINARY(keypoints_max, simd_max_i16)
KEYPOINTS_BINARY(keypoints_excess, simd_excess_u16)
KEYPOINTS_BINARY(keypoints_scale, simd_scale_i16)
#undef KEYPOINTS_BINARY

TARGET INLINE VALUES ISA(keypoints_abs)(VALUES a) { return (VALUES)ISA(simd_abs_i16)((VECTOR)a); }
TARGET INLINE VALUES ISA(keypoints_above)(VALUES a, VALUES b) { return (VALUES)(a > b); }
TARGET INLINE VALUES ISA(keypoints_load)(const int16_t *p) { return (VALUES)ISA(simd_load)(p); }
TARGET INLINE void ISA(keypoints_store)(int16_t *p, VALUES a) { __builtin_memcpy(p, &a, sizeof a); }

TARGET INLINE VALUES ISA(keypoints_splat)(int value) {
    const VALUES zero = {0};
    return zero + (int16_t)value;
}

TARGET INLINE void ISA(keypoints_store_bytes)(uint8_t *row, const VALUES *four) {
    const WORDS low = (WORDS)four[0] | (WORDS)four[1] << 8,
                high = (WORDS)four[2] | (WORDS)four[3] << 8;
    const WORDS even = (low & 0xFFFF) | high << 16, odd = low >> 16 | (high & 0xFFFF0000);
    UNROLL for (size_t i = 0; i < LANES / 2; i++) {
        const uint32_t pair[2] = {even[i], odd[i]};
        __builtin_memcpy(row + 2 * i * HALFHASH_ROW_BYTES, &pair[0], 4);
        __builtin_memcpy(row + (2 * i + 1) * HALFHASH_ROW_BYTES, &pair[1], 4);
    }
}

#undef WORDS
