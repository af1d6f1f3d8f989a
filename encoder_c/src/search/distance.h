/* Hamming distance in plain C99. */
#ifndef HALFHASH_SEARCH_DISTANCE_H
#define HALFHASH_SEARCH_DISTANCE_H

#include "../core/bytes.h"

/* In the CPU's own word, whose masks 0x55..., 0x33..., 0x0F... and 0x01... come by division. */
static inline uint32_t search_count_ones(size_t word) {
    word -= word >> 1 & SIZE_MAX / 3;
    word = (word & SIZE_MAX / 5) + (word >> 2 & SIZE_MAX / 5);
    word = (word + (word >> 4)) & SIZE_MAX / 17;
    return (uint32_t)(word * (SIZE_MAX / 255) >> 8 * (sizeof word - 1));
}

CORE_DEFINE_VALUE_AT(search_word_at, size_t)

static inline uint32_t search_distance(const uint8_t *a, const uint8_t *b, size_t n_bytes) {
    const size_t n_words = n_bytes / sizeof(size_t);
    uint32_t sum = 0;
    for (size_t word = 0; word < n_words; word++)
        sum += search_count_ones(search_word_at(a, word) ^ search_word_at(b, word));
    for (size_t byte = n_words * sizeof(size_t); byte < n_bytes; byte++)
        sum += search_count_ones((size_t)(a[byte] ^ b[byte]));
    return sum;
}

#endif
