/* What the vector kernels of search share. */
#ifndef HALFHASH_SEARCH_VECTOR_H
#define HALFHASH_SEARCH_VECTOR_H

#include "../simd/common.h"
#include "kernels.h"

#ifdef SEARCH_VECTORS

enum { SEARCH_PREFETCH_BYTES = 4096 };

INLINE uint32_t search_distance_by_words(const uint8_t *a, const uint8_t *b, size_t n_bytes) {
    int sum = 0;
    /* Six, so that codes of up to 48 bytes need no loop where the length is a constant. */
    _Pragma("GCC unroll 6") for (size_t word = 0; word < n_bytes / 8; word++) {
        sum += __builtin_popcountll(core_u64_at(a, word) ^ core_u64_at(b, word));
    }
    for (size_t word = n_bytes / 8 * 2; 4 * word < n_bytes; word++)
        sum += __builtin_popcount(search_code_word(a, word, n_bytes) ^
                                  search_code_word(b, word, n_bytes));
    return (uint32_t)sum;
}

#endif

#endif
