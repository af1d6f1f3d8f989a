/* HALF across the rows of a batch. See simd/common.h for how this file is used.
 *
 * A tile of rows is transposed, so that each vector holds one feature of every row. A test is then
 * one comparison for the whole tile, and the cost grows with features plus bits, not their product.
 * A vector is made of 16-byte lanes, and each lane works on its own 16 / size rows.
 *
 * Primitives, for elements of `size` bytes:
 *   splat(byte), load(p), bit_xor(a, b)
 *   load_lanes(p, step)            lane l from p + l * step
 *   zip(a, b, size, high)          interleaves the low or high halves of each lane
 *   push_test(word, a, b, size)    2 * word + (a > b), as int8, int16 or float32
 *   add_u32(a, b), max_u32(a, b) */

#define LANES (sizeof(VECTOR) / 16)

/* Transposes, in each lane, the square of elements that 16 / size vectors hold. */
TARGET INLINE void ISA(encode_transpose)(VECTOR *square, size_t size) {
    const size_t n = 16 / size, rounds = size == 1 ? 4 : size == 2 ? 3 : 2;
    UNROLL for (size_t round = 0; round < rounds; round++) {
        VECTOR zipped[16];
        UNROLL for (size_t i = 0; i < n; i++) {
            zipped[i] = ISA(simd_zip)(square[i / 2], square[i / 2 + n / 2], size, i % 2);
        }
        UNROLL for (size_t i = 0; i < n; i++) { square[i] = zipped[i]; }
    }
}

/* Doubling drops the sign, so the largest result has the largest exponent. */
TARGET INLINE VECTOR ISA(encode_track_exponents)(VECTOR seen, VECTOR floats) {
    return ISA(simd_max_u32)(seen, ISA(simd_add_u32)(floats, floats));
}

TARGET INLINE bool ISA(encode_exponents_are_finite)(VECTOR seen) {
    uint32_t words[sizeof seen / 4], largest = 0;
    __builtin_memcpy(words, &seen, sizeof seen);
    UNROLL for (size_t i = 0; i < sizeof seen / 4; i++) {
        largest = words[i] > largest ? words[i] : largest;
    }
    return core_is_finite(largest >> 1);
}

TARGET INLINE VECTOR ISA(encode_load_columns)(VECTOR *columns, const uint8_t *rows, size_t stride,
                                              size_t row_bytes, size_t size, VECTOR flip,
                                              VECTOR seen) {
    const size_t n = 16 / size;
    /* The CPU's own prefetcher loses track of this many interleaved rows. */
    size_t ahead = n * LANES * stride;
    for (size_t chunk = 0; 16 * chunk < row_bytes; chunk++) {
        const size_t start = encode_chunk_start(chunk, row_bytes);
        VECTOR square[16];
        UNROLL for (size_t line = 0; line < n * LANES / 4; line++, ahead += 64) {
            simd_prefetch(rows, ahead);
        }
        UNROLL for (size_t i = 0; i < n; i++) {
            square[i] = ISA(simd_load_lanes)(rows + i * stride + start, n * stride);
        }
        ISA(encode_transpose)(square, size);
        VECTOR found = ISA(simd_splat)(0);
        UNROLL for (size_t i = 0; i < n; i++) {
            columns[start / size + i] = size == 1 ? ISA(simd_bit_xor)(square[i], flip) : square[i];
            if (size == 4)
                found = ISA(encode_track_exponents)(found, square[i]);
        }
        seen = ISA(simd_max_u32)(seen, found);
    }
    return seen;
}

/* Runs eight tests, last first, so that the first ends in the lowest bit. */
TARGET INLINE VECTOR ISA(encode_push_byte)(VECTOR word, const VECTOR *columns,
                                           const uint16_t *offsets, size_t size) {
    const uint8_t *base = (const uint8_t *)columns;
    UNROLL for (size_t i = 0; i < 8; i++) {
        const uint16_t *test = offsets + 2 * (7 - i);
        word = ISA(simd_push_test)(word, ISA(simd_load)(base + test[0]),
                                   ISA(simd_load)(base + test[1]), size);
    }
    return word;
}

TARGET INLINE void ISA(encode_test_columns)(const VECTOR *columns, const uint16_t *offsets,
                                            size_t n_bytes, uint8_t *codes, size_t size) {
    const size_t n = 16 / size;
    for (size_t first = 0; first < n_bytes; first += 16) {
        const size_t count = core_min_size(16, n_bytes - first);
        VECTOR words[16];
        UNROLL for (size_t w = 0; w < n; w++) { words[w] = ISA(simd_splat)(0); }
        /* Words take turns, since each test must wait for the last one of its word. */
        for (size_t place = size; place--;)
            for (size_t byte = place; byte < count; byte += size)
                words[byte / size] = ISA(encode_push_byte)(words[byte / size], columns,
                                                           offsets + 16 * (first + byte), size);
        ISA(encode_transpose)(words, size);
        for (size_t i = 0; i < n; i++) {
            UNROLL for (size_t lane = 0; lane < LANES; lane++) {
                simd_copy_short(codes + (lane * n + i) * n_bytes + first,
                                (const uint8_t *)&words[i] + 16 * lane, count);
            }
        }
    }
}

TARGET INLINE bool ISA(encode_half_tiles)(const halfhash_encoder *encoder,
                                          const encode_batch *batch, VECTOR *columns, size_t size) {
    const size_t tile_rows = sizeof(VECTOR) / size;
    const VECTOR flip = ISA(simd_splat)(encode_sign_flip(batch->type));
    VECTOR seen = ISA(simd_splat)(0);
    for (size_t next = 0; next < batch->n_rows; next += tile_rows) {
        /* The last tile overlaps the one before it. */
        const size_t row = core_min_size(next, batch->n_rows - tile_rows);
        seen = ISA(encode_load_columns)(columns, batch->rows + row * batch->stride, batch->stride,
                                        encoder->n_features * size, size, flip, seen);
        ISA(encode_test_columns)(columns, encoder->column_offsets, encoder->n_bytes,
                                 batch->codes + row * encoder->n_bytes, size);
    }
    return ISA(encode_exponents_are_finite)(seen);
}

TARGET static bool ISA(encode_half_columns)(const halfhash_encoder *encoder,
                                            const encode_batch *batch) {
    VECTOR columns[ENCODE_TILE_BYTES / sizeof(VECTOR)];
    switch (batch->type) {
    case ENCODE_F32:
        return ISA(encode_half_tiles)(encoder, batch, columns, 4);
    case ENCODE_I16:
        return ISA(encode_half_tiles)(encoder, batch, columns, 2);
    default:
        return ISA(encode_half_tiles)(encoder, batch, columns, 1);
    }
}

TARGET static bool ISA(encode_all_finite)(const uint8_t *floats, size_t count) {
    const size_t width = sizeof(VECTOR), total = 4 * count;
    if (total < width)
        return encode_all_finite_portable(floats, count);
    VECTOR seen =
        ISA(encode_track_exponents)(ISA(simd_splat)(0), ISA(simd_load)(floats + total - width));
    for (size_t at = 0; at + width < total; at += width)
        seen = ISA(encode_track_exponents)(seen, ISA(simd_load)(floats + at));
    return ISA(encode_exponents_are_finite)(seen);
}

#undef LANES
