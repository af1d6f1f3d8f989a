/* What the vector kernels of search share. */
#ifndef HALFHASH_SEARCH_VECTOR_H
#define HALFHASH_SEARCH_VECTOR_H

#include "../simd/common.h"
#include "kernels.h"

#ifdef SEARCH_VECTORS

enum { SEARCH_PREFETCH_BYTES = 4096 };

INLINE int search_word_distance(const uint8_t *a, const uint8_t *b, size_t word) {
    return __builtin_popcountll(core_u64_at(a, word) ^ core_u64_at(b, word));
}

/* Four words a turn, written out. A compiler's own unrolling costs more than a short code does. */
INLINE uint32_t search_distance_by_words(const uint8_t *a, const uint8_t *b, size_t n_bytes) {
    const size_t rest = n_bytes / 32 * 4;
    int sum = 0;
    _Pragma("GCC unroll 1") for (size_t word = 0; word < rest; word += 4) {
        sum += search_word_distance(a, b, word) + search_word_distance(a, b, word + 1) +
               search_word_distance(a, b, word + 2) + search_word_distance(a, b, word + 3);
    }
    if (n_bytes & 16)
        sum += search_word_distance(a, b, rest) + search_word_distance(a, b, rest + 1);
    if (n_bytes & 8)
        sum += search_word_distance(a, b, n_bytes / 8 - 1);
    for (size_t word = n_bytes / 8 * 2; 4 * word < n_bytes; word++)
        sum += __builtin_popcount(search_code_word(a, word, n_bytes) ^
                                  search_code_word(b, word, n_bytes));
    return (uint32_t)sum;
}

#endif

#endif
