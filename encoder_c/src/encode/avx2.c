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
#define ENCODE_DOT_ROWS 4
#include "dot_body.h"

#ifdef SIMD_AVX_VNNI
#define DOT(name) name##_avx_vnni
#define ENCODE_DOT_TARGET SIMD_AVX_VNNI
#define ENCODE_DOT_VECTORS 2
#define ENCODE_DOT_ROWS 6
#include "dot_body.h"
#else
#define encode_use_dot_avx_vnni encode_use_dot_avx2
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
    (cpu & HALFHASH_CPU_AVX_VNNI ? encode_use_dot_avx_vnni : encode_use_dot_avx2)(kernels, false);
#else
    (void)cpu;
#endif
}

#undef TARGET
#undef ISA
#undef VECTOR
#endif
