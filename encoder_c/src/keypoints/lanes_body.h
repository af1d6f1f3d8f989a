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

/* Lanes cannot branch, so each gradient is offered to all 8 directions, and 6 of them get 0. */
TARGET INLINE void ISA(keypoints_pool_row)(const VALUES *last, const VALUES *row, VALUES *pooled) {
    enum { COUNT = KEYPOINTS_GRID - 1 };
    /* The parts of each gradient along +x, +y, -x and -y. */
    VALUES parts[COUNT][4];
    const VALUES zero = ISA(keypoints_splat)(0);
    SIMD_UNROLL_UNLESS_SMALL for (int i = 0; i < COUNT; i++) {
        const VALUES falling = (row[i + 1] - last[i]) >> 1, rising = (last[i + 1] - row[i]) >> 1;
        const VALUES gx = falling + rising, gy = falling - rising;
        parts[i][0] = ISA(keypoints_max)(gx, zero), parts[i][2] = parts[i][0] - gx;
        parts[i][1] = ISA(keypoints_max)(gy, zero), parts[i][3] = parts[i][1] - gy;
    }
    for (int axis = 0; axis < 4; axis++) {
        VALUES straight[4], diagonal[4];
        UNROLL for (int cell = 0; cell < 4; cell++) { straight[cell] = diagonal[cell] = zero; }
        UNROLL for (int i = 0; i < COUNT; i++) {
            const VALUES along = parts[i][axis], left = parts[i][(axis + 1) % 4];
            const VALUES ahead = ISA(keypoints_excess)(along, left | parts[i][(axis + 3) % 4]);
            const VALUES between = ISA(keypoints_min)(along, left);
            UNROLL for (int cell = keypoints_first_cell(i); cell <= keypoints_last_cell(i);
                        cell++) {
                const VALUES weight = ISA(keypoints_splat)(keypoints_pooling[cell][i]);
                straight[cell] += ISA(keypoints_scale)(ahead, weight);
                diagonal[cell] += ISA(keypoints_scale)(between, weight);
            }
        }
        UNROLL for (int cell = 0; cell < 4; cell++) {
            pooled[8 * cell + 2 * axis] = straight[cell];
            pooled[8 * cell + 2 * axis + 1] = diagonal[cell];
        }
    }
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
