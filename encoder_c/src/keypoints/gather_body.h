/* The pixel loads of describe_body.h on vectors. It follows lanes_body.h.
 *
 * Primitives, besides load:
 *   gather_u32(base, offsets)   the 4 bytes at each 32-bit offset */

#define WORDS ISA(simd_words)

/* Offsets take 32 bits, so the even lanes and the odd lanes each have a vector of them. An origin
 * lies KEYPOINTS_REACH pixels up and left of its keypoint, which keeps x and y from being negative.
 */
typedef struct {
    const uint8_t *pyramid;
    WORDS origins[2], strides[2];
} ISA(keypoints_source);

TARGET INLINE WORDS ISA(keypoints_widen)(VALUES a, size_t odd) {
    return odd ? (WORDS)a >> 16 : (WORDS)a & 0xFFFF;
}

TARGET INLINE void ISA(keypoints_locate)(ISA(keypoints_source) * source, const uint8_t *pyramid,
                                         const keypoints_batch *batch, size_t first) {
    source->pyramid = pyramid;
    UNROLL for (size_t odd = 0; odd < 2; odd++) {
        uint32_t origins[LANES / 2];
        for (size_t i = 0; i < LANES / 2; i++)
            origins[i] = (uint32_t)batch->origin[first + 2 * i + odd];
        source->strides[odd] = ISA(keypoints_widen)(ISA(keypoints_load)(batch->width + first), odd);
        source->origins[odd] =
            (WORDS)ISA(simd_load)(origins) - (source->strides[odd] + 1) * (uint32_t)KEYPOINTS_REACH;
    }
}

TARGET INLINE void ISA(keypoints_load_square)(const ISA(keypoints_source) * source, VALUES x,
                                              VALUES y, VALUES *square) {
    WORDS offsets[2];
    x += (int16_t)KEYPOINTS_REACH, y += (int16_t)KEYPOINTS_REACH;
    UNROLL for (size_t odd = 0; odd < 2; odd++) {
        offsets[odd] = source->origins[odd] + ISA(keypoints_widen)(x, odd) +
                       ISA(keypoints_widen)(y, odd) * source->strides[odd];
    }
    UNROLL for (size_t row = 0; row < 2; row++) {
        const WORDS even = (WORDS)ISA(simd_gather_u32)(source->pyramid, (VECTOR)offsets[0]);
        const WORDS odd = (WORDS)ISA(simd_gather_u32)(source->pyramid, (VECTOR)offsets[1]);
        const ISA(simd_halves) pairs = (ISA(simd_halves))((even & 0xFFFF) | odd << 16);
        square[2 * row] = (VALUES)(pairs & 255);
        square[2 * row + 1] = (VALUES)(pairs >> 8);
        offsets[0] += source->strides[0], offsets[1] += source->strides[1];
    }
}

#undef WORDS
