/* Index kernels for AVX2. */
#include "../simd/avx2.h"
#include "vector.h"

#ifdef CORE_X86

#define TARGET SIMD_AVX2
#define ISA(name) name##_avx2
#define VECTOR __m256i
#define PACKS 16

/* The two halves of a vector take codes that are four apart, 16 bytes at a time. */
TARGET INLINE __m256i index_long_distances_avx2(const uint8_t *codes, const uint8_t *query,
                                                size_t n_bytes) {
    __m256i tallies[4], pairs[2];
    UNROLL for (size_t i = 0; i < 4; i++) {
        tallies[i] = simd_splat_avx2(0);
        UNROLL for (size_t at = 0; at < n_bytes; at += 16) {
            const __m256i own =
                _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i_u *)(query + at)));
            tallies[i] = simd_tally_ones_avx2(
                tallies[i], simd_load_lanes_avx2(codes + i * n_bytes + at, 4 * n_bytes) ^ own);
        }
    }
    UNROLL for (size_t i = 0; i < 2; i++) {
        const __m256i a = tallies[2 * i], b = tallies[2 * i + 1];
        pairs[i] = _mm256_sad_epu8(
            _mm256_add_epi8(_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)),
            simd_splat_avx2(0));
    }
    return _mm256_packus_epi32(pairs[0], pairs[1]);
}

#include "near_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
