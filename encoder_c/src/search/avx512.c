/* Search kernels for AVX-512 with VPOPCNTDQ. */
#include "../simd/avx512.h"
#include "vector.h"

#ifdef CORE_X86

#define TARGET SIMD_AVX512_VPOPCNTDQ
#define ISA(name) name##_avx512
#define VECTOR __m512i

TARGET INLINE uint32_t search_distance_avx512(const uint8_t *a, const uint8_t *b, size_t n_bytes) {
    return search_distance_by_words(a, b, n_bytes);
}

#include "scan_body.h"

/* Skips the blocks of eight codes that hold no hit. A code is 1, 2, 4 or 8 words of 8 bytes. */
TARGET INLINE size_t search_skip_blocks_avx512(const search_codes *database, size_t from,
                                               const uint8_t *query, uint32_t limit,
                                               size_t n_words) {
    const __m512i evens = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    const __m512i odds = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
    uint64_t repeated[8];
    UNROLL for (size_t i = 0; i < 8; i++) { repeated[i] = core_u64_at(query, i % n_words); }
    const __m512i query_u64x8 = simd_load_avx512(repeated);
    for (; from + 8 <= database->count; from += 8) {
        __m512i queue[15];
        UNROLL for (size_t v = 0; v < n_words; v++) {
            simd_prefetch(database->codes, 8 * n_words * from + 64 * v + SEARCH_PREFETCH_BYTES);
            const __m512i codes = simd_load_avx512(database->codes + 8 * n_words * from + 64 * v);
            queue[v] = _mm512_popcnt_epi64(simd_bit_xor_avx512(codes, query_u64x8));
        }
        /* Adding neighbours halves the vectors each round. The results queue up behind them. */
        UNROLL for (size_t v = 0; v + 1 < n_words; v++) {
            const __m512i a = queue[2 * v], b = queue[2 * v + 1];
            queue[n_words + v] = _mm512_add_epi64(_mm512_permutex2var_epi64(a, evens, b),
                                                  _mm512_permutex2var_epi64(a, odds, b));
        }
        if (_mm512_cmplt_epi64_mask(queue[2 * n_words - 2], _mm512_set1_epi64(limit)))
            break;
    }
    return from;
}

TARGET static size_t search_skip_and_scan_avx512(const search_codes *database, size_t from,
                                                 const uint8_t *query, uint32_t limit,
                                                 uint32_t *distance) {
    if (database->n_bytes == 8)
        from = search_skip_blocks_avx512(database, from, query, limit, 1);
    else if (database->n_bytes == 16)
        from = search_skip_blocks_avx512(database, from, query, limit, 2);
    else if (database->n_bytes == 32)
        from = search_skip_blocks_avx512(database, from, query, limit, 4);
    else if (database->n_bytes == 64)
        from = search_skip_blocks_avx512(database, from, query, limit, 8);
    return search_scan_one_avx512(database, from, query, limit, distance);
}

static void search_use_avx512(search_kernels *kernels) {
    kernels->instruction_set = "avx512";
    kernels->scan_one = search_skip_and_scan_avx512;
    kernels->scan_group = search_scan_group_avx512;
    kernels->two_nearest = search_two_nearest_avx512;
    kernels->scan_blocks = NULL;
    kernels->min_group = 10;
}

#undef TARGET
#undef ISA
#undef VECTOR
#endif
