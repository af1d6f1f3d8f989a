/* Index kernels for AVX-512 with VPOPCNTDQ. */
#include "../simd/avx512.h"
#include "vector.h"

#ifdef CORE_X86

#define TARGET SIMD_AVX512_VPOPCNTDQ
#define ISA(name) name##_avx512
#define VECTOR __m512i
#define PACKS 32

/* The distances of 8 codes of 4, 6 or 8 words of 8 bytes, in 64-bit lanes. A word's count fits a
 * byte, so all the counts are packed into one vector before any is added. */
TARGET INLINE __m512i index_eight_distances(const uint8_t *codes, const uint8_t *query,
                                            size_t n_words) {
    __m512i counts[8];
    UNROLL for (size_t v = 0; v < 8; v++) {
        counts[v] = v < n_words
                        ? _mm512_popcnt_epi64(simd_load_avx512(codes + 64 * v) ^
                                              simd_load_avx512(query + 64 * v % (8 * n_words)))
                        : counts[v - 4];
    }
    const __m512i low = _mm512_packus_epi32(_mm512_packus_epi32(counts[0], counts[1]),
                                            _mm512_packus_epi32(counts[2], counts[3]));
    const __m512i high = _mm512_packus_epi32(_mm512_packus_epi32(counts[4], counts[5]),
                                             _mm512_packus_epi32(counts[6], counts[7]));
    /* The counts of words 2 j and 2 j + 1 are now 16-bit lane 8 (j % 4) + j / 4. Each code has four
     * such lanes to fill. */
#define INDEX_LANE(j) (uint64_t)(8 * ((j) % 4) + (j) / 4)
#define INDEX_LANES(j)                                                                             \
    (long long)(INDEX_LANE(j) | INDEX_LANE(j + 1) << 16 | INDEX_LANE(j + 2) << 32 |                \
                INDEX_LANE(j + 3) << 48)
    const size_t step = n_words / 2;
    const __m512i order = _mm512_set_epi64(
        INDEX_LANES(7 * step), INDEX_LANES(6 * step), INDEX_LANES(5 * step), INDEX_LANES(4 * step),
        INDEX_LANES(3 * step), INDEX_LANES(2 * step), INDEX_LANES(step), INDEX_LANES(0));
    const __mmask32 filled = 0x11111111u * ((1u << step) - 1);
    return _mm512_sad_epu8(
        _mm512_maskz_permutexvar_epi16(filled, order, _mm512_packus_epi16(low, high)),
        simd_splat_avx512(0));
}

TARGET INLINE __m512i index_long_distances_avx512(const uint8_t *codes, const uint8_t *query,
                                                  size_t n_bytes) {
    const __m512i evens = _mm512_slli_epi32(simd_load_avx512(index_counting), 1);
    return _mm512_permutex2var_epi32(
        index_eight_distances(codes, query, n_bytes / 8), evens,
        index_eight_distances(codes + 8 * n_bytes, query, n_bytes / 8));
}

#include "near_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
