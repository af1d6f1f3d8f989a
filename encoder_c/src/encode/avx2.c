/* Encoding kernels for AVX2. */
#include "../simd/avx2.h"
#include "vector.h"

#ifdef CORE_X86

#define TARGET SIMD_AVX2
#define ISA(name) name##_avx2
#define VECTOR __m256i

#include "columns_body.h"
#include "narrow_body.h"
#include "swizzle_body.h"

#ifndef HALFHASH_HALF_ONLY

TARGET INLINE __m256i encode_load_integers_avx2(const uint8_t *p, encode_type type) {
    if (type == ENCODE_I16)
        return _mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i_u *)p));
    const __m128i bytes = _mm_cvtsi64_si128((long long)core_u64_at(p, 0));
    return type == ENCODE_U8 ? _mm256_cvtepu8_epi32(bytes) : _mm256_cvtepi8_epi32(bytes);
}

#define FLOATS __m256
#define ENCODE_PANEL_VECTORS 2
#define ENCODE_TILE_ROWS 6
#include "panels_body.h"

#define DOT(name) name##_avx2
#define ENCODE_DOT_TARGET TARGET
#define ENCODE_DOT_VECTORS 2
#define ENCODE_DOT_ROWS 6
#include "dot_body.h"

TARGET static void encode_widen_words_avx2(const uint8_t *bytes, size_t n_words, uint32_t *wide) {
    size_t i = 0;
    for (; i + 4 <= n_words; i += 4)
        _mm256_storeu_si256((__m256i_u *)(wide + 2 * i), _mm256_cvtepu8_epi16(_mm_loadu_si128(
                                                             (const __m128i_u *)(bytes + 4 * i))));
    for (i *= 2; i < 2 * n_words; i++)
        wide[i] = bytes[2 * i] | (uint32_t)bytes[2 * i + 1] << 16;
}

#ifdef SIMD_AVX_VNNI
#define DOT(name) name##_avx_vnni
#define ENCODE_DOT_TARGET SIMD_AVX_VNNI
#define ENCODE_DOT_VECTORS 2
#define ENCODE_DOT_ROWS 6
#include "dot_body.h"
#endif

#endif

static void encode_use_avx2(encode_kernels *kernels, uint32_t cpu, size_t n_features) {
    kernels->instruction_set = "avx2";
    encode_use_swizzles_avx2(kernels);
    kernels->half_columns = encode_half_columns_avx2;
    kernels->column_bytes = sizeof(VECTOR);
    kernels->all_finite = encode_all_finite_avx2;
    if (n_features >= sizeof(VECTOR))
        kernels->narrow = encode_narrow_avx2;
#ifndef HALFHASH_HALF_ONLY
    encode_use_panels_avx2(kernels);
    encode_use_dot_avx2(kernels, false);
    kernels->widen_words = encode_widen_words_avx2;
#ifdef SIMD_AVX_VNNI
    if (cpu & HALFHASH_CPU_AVX_VNNI)
        encode_use_dot_avx_vnni(kernels, false);
#endif
#endif
    (void)cpu;
}

#undef TARGET
#undef ISA
#undef VECTOR
#endif
