/* Search kernels for AVX2. */
#include "../simd/avx2.h"
#include "vector.h"

#ifdef CORE_X86

#define TARGET SIMD_AVX2
#define ISA(name) name##_avx2
#define VECTOR __m256i

TARGET INLINE uint32_t search_distance_avx2(const uint8_t *a, const uint8_t *b, size_t n_bytes) {
    return search_distance_by_words(a, b, n_bytes);
}

#include "scan_body.h"

/* two_nearest by table, since AVX2 has no instruction that counts ones.
 *
 * Each byte of a database code picks two tables of 16 entries: the distances of its low and of its
 * high nibble from every nibble. One shuffle then looks up that byte of 16 queries. */

enum {
    SEARCH_MAX_LOOKUP_BYTES = 63,  /* A byte sums at most 4 for each. */
    SEARCH_MIN_LOOKUP_CODES = 256, /* Fewer are not worth the tables. */
    SEARCH_INDEX_BITS = 7          /* What a distance leaves of a 16-bit key. */
};

typedef struct {
    __m256i tables[256];
    /* Each vector holds the low nibbles of one byte of 16 queries, and then the high nibbles. */
    __m256i nibbles[SEARCH_MAX_LOOKUP_BYTES][2];
} search_lookup;

TARGET static void search_prepare_lookup(search_lookup *to, const uint32_t *words, size_t n_bytes) {
    const __m256i every = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
    __m256i from_nibble[16];
    for (uint8_t n = 0; n < 16; n++)
        from_nibble[n] =
            simd_tally_ones_avx2(simd_splat_avx2(0), simd_bit_xor_avx2(every, simd_splat_avx2(n)));
    for (size_t byte = 0; byte < 256; byte++)
        to->tables[byte] = _mm256_blend_epi32(from_nibble[byte % 16], from_nibble[byte / 16], 0xF0);

    for (size_t byte = 0; byte < n_bytes; byte++)
        for (size_t half = 0; half < 2; half++) {
            uint8_t nibbles[32];
            for (size_t q = 0; q < 16; q++) {
                const uint32_t value =
                    words[byte / 4 * SEARCH_GROUP + 16 * half + q] >> byte % 4 * 8;
                nibbles[q] = value & 15;
                nibbles[16 + q] = value >> 4 & 15;
            }
            to->nibbles[byte][half] = simd_load_avx2(nibbles);
        }
}

/* As two_nearest, with keys of distance << SEARCH_INDEX_BITS | index. */
TARGET INLINE void search_look_up_block(const search_codes *block, const search_lookup *with,
                                        uint16_t *keys) {
    __m256i best[4], *second = best + 2;
    UNROLL for (size_t v = 0; v < 4; v++) { best[v] = simd_splat_avx2(0xFF); }
    for (size_t at = 0; at < block->count; at++) {
        const uint8_t *code = block->codes + at * block->n_bytes;
        __m256i sums[2] = {simd_splat_avx2(0), simd_splat_avx2(0)};
        _Pragma("GCC unroll 8") for (size_t byte = 0; byte < block->n_bytes; byte++) {
            const __m256i table = with->tables[code[byte]];
            UNROLL for (size_t v = 0; v < 2; v++) {
                sums[v] =
                    _mm256_add_epi8(sums[v], simd_swizzle_avx2(table, with->nibbles[byte][v]));
            }
        }
        UNROLL for (size_t v = 0; v < 2; v++) {
            const __m256i distances =
                _mm256_add_epi16(_mm256_cvtepu8_epi16(_mm256_castsi256_si128(sums[v])),
                                 _mm256_cvtepu8_epi16(_mm256_extracti128_si256(sums[v], 1)));
            const __m256i key = _mm256_or_si256(_mm256_slli_epi16(distances, SEARCH_INDEX_BITS),
                                                _mm256_set1_epi16((short)at));
            second[v] = _mm256_min_epu16(second[v], _mm256_max_epu16(best[v], key));
            best[v] = _mm256_min_epu16(best[v], key);
        }
    }
    UNROLL for (size_t v = 0; v < 4; v++) { _mm256_storeu_si256((__m256i_u *)keys + v, best[v]); }
}

TARGET static void search_look_up_two_nearest(const search_codes *database, const uint32_t *words,
                                              uint32_t *keys) {
    const size_t n_bytes = database->n_bytes, block_codes = 1 << SEARCH_INDEX_BITS;
    if (n_bytes > SEARCH_MAX_LOOKUP_BYTES || database->count < SEARCH_MIN_LOOKUP_CODES) {
        search_two_nearest_avx2(database, words, keys);
        return;
    }
    search_lookup with;
    search_prepare_lookup(&with, words, n_bytes);
    for (size_t i = 0; i < 2 * SEARCH_GROUP; i++)
        keys[i] = UINT32_MAX;
    for (size_t first = 0; first < database->count; first += block_codes) {
        const search_codes block = {database->codes + first * n_bytes,
                                    core_min_size(block_codes, database->count - first), n_bytes};
        uint16_t found[2 * SEARCH_GROUP];
        search_look_up_block(&block, &with, found);
        for (size_t rank = 0; rank < core_min_size(2, block.count); rank++)
            for (size_t q = 0; q < SEARCH_GROUP; q++) {
                const uint32_t short_key = found[rank * SEARCH_GROUP + q], best = keys[q];
                const uint32_t index = (uint32_t)(first + short_key % block_codes);
                const uint32_t key = short_key >> SEARCH_INDEX_BITS << 16 | index;
                const uint32_t loser = key < best ? best : key;
                keys[q] = key < best ? key : best;
                keys[SEARCH_GROUP + q] =
                    loser < keys[SEARCH_GROUP + q] ? loser : keys[SEARCH_GROUP + q];
            }
    }
}

static void search_use_avx2(search_kernels *kernels) {
    kernels->instruction_set = "avx2";
    kernels->scan_one = search_scan_one_avx2;
    kernels->scan_group = search_scan_group_avx2;
    kernels->two_nearest = search_look_up_two_nearest;
    kernels->min_group = 24;
}

#undef TARGET
#undef ISA
#undef VECTOR
#endif
