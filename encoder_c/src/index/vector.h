/* What the vector kernels of the index share. */
#ifndef HALFHASH_INDEX_VECTOR_H
#define HALFHASH_INDEX_VECTOR_H

#include "../search/vector.h"
#include "kernels.h"

#if defined(CORE_X86) || defined(CORE_NEON) || defined(CORE_WASM)

static const uint32_t index_counting[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

/* A vector whose first `count` bytes are 0xFF, and the rest 0. */
INLINE const uint8_t *index_first_bytes(size_t count) {
    static const int64_t edge[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    return (const uint8_t *)edge + INDEX_VECTOR_BYTES - count;
}

#endif

#endif
