/* The scan in plain C99. It defines the results that every other kernel must give. */
#include "kernels.h"

/* In the CPU's own word, whose masks 0x55..., 0x33..., 0x0F... and 0x01... come by division. */
static uint32_t search_count_ones(size_t word) {
    word -= word >> 1 & SIZE_MAX / 3;
    word = (word & SIZE_MAX / 5) + (word >> 2 & SIZE_MAX / 5);
    word = (word + (word >> 4)) & SIZE_MAX / 17;
    return (uint32_t)(word * (SIZE_MAX / 255) >> 8 * (sizeof word - 1));
}

CORE_DEFINE_VALUE_AT(search_word_at, size_t)

static size_t search_scan_one_portable(const search_codes *database, size_t from,
                                       const uint8_t *query, uint32_t limit, uint32_t *distance) {
    const size_t n_bytes = database->n_bytes, n_words = n_bytes / sizeof(size_t);
    for (; from < database->count; from++) {
        const uint8_t *code = database->codes + from * n_bytes;
        uint32_t sum = 0;
        for (size_t word = 0; word < n_words; word++)
            sum += search_count_ones(search_word_at(query, word) ^ search_word_at(code, word));
        for (size_t byte = n_words * sizeof(size_t); byte < n_bytes; byte++)
            sum += search_count_ones((size_t)(query[byte] ^ code[byte]));
        if (sum < limit) {
            *distance = sum;
            break;
        }
    }
    return from;
}
