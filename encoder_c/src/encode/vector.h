/* What the encoder's vector kernels share. */
#ifndef HALFHASH_ENCODE_VECTOR_H
#define HALFHASH_ENCODE_VECTOR_H

#include "../simd/common.h"
#include "projection.h"

#ifdef ENCODE_VECTORS

enum { ENCODE_MAX_TABLE_BYTES = 1 << 29 };

/* Sets bits of each row's code, from `first_bit` on, which is a multiple of 8. */
INLINE void encode_add_bits(const halfhash_encoder *encoder, const encode_batch *block,
                            size_t first_bit, const uint64_t *bits) {
    const size_t n_bytes = encoder->n_bytes, room = n_bytes - first_bit / 8, n_rows = block->n_rows;
    uint8_t *code = block->codes + first_bit / 8;
    for (size_t i = 0; i < n_rows; i++) {
        uint8_t *at = code + i * n_bytes;
        if (room >= 8) {
            const uint64_t word = core_u64_at(at, 0) | bits[i];
            __builtin_memcpy(at, &word, 8);
        } else {
            for (size_t byte = 0; byte < room; byte++)
                at[byte] |= (uint8_t)(bits[i] >> 8 * byte);
        }
    }
}

/* Flipping the top bit of unsigned bytes lets a signed comparison order them. */
INLINE uint8_t encode_sign_flip(encode_type type) { return type == ENCODE_U8 ? 0x80 : 0; }

/* A row is loaded in chunks of 16 bytes. The last overlaps the one before, so that no load leaves
 * the row. These give where a chunk starts, and where a feature then stands among the chunks. */
INLINE size_t encode_chunk_start(size_t chunk, size_t row_bytes) {
    return core_min_size(16 * chunk, row_bytes - 16);
}

INLINE size_t encode_place_in_chunks(size_t feature, size_t n_features) {
    return feature < n_features / 16 * 16 ? feature : feature + (0 - n_features) % 16;
}

#endif

#endif
