/* Stands in for the compiler's header, so that the x86 kernels run on any x86-64 CPU. SIMDe gives
 * each intrinsic in terms of SSE2. Those that Debian 12's SIMDe lacks follow, lane by lane. */
#ifndef SIMDE_IMMINTRIN_H
#define SIMDE_IMMINTRIN_H
#pragma GCC system_header

#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_INLINE /* Inlined into unrolled kernels, they take minutes to compile. */
#include <simde/x86/avx512.h>

/* Disarms __attribute__((target(...))), or the compiler would use those instructions itself. */
#define target(features) unused

#define __m128i_u __m128i
#define __m256i_u __m256i
#define __mmask16 uint16_t
#define __mmask32 uint32_t
#define __mmask64 uint64_t

#define LANES(type, name, bytes) type name __attribute__((vector_size(bytes)))
typedef LANES(int8_t, i8x16, 16);
typedef LANES(uint8_t, u8x16, 16);
typedef LANES(int16_t, i16x16, 32);
typedef LANES(int32_t, i32x16, 64);
#undef LANES

#define _mm256_dpbusd_avx_epi32 simde_mm256_dpbusd_epi32
#define _mm512_cmplt_epi32_mask(a, b) _mm512_cmpgt_epi32_mask(b, a)
#define _mm512_cmplt_epi64_mask(a, b) _mm512_cmpgt_epi64_mask(b, a)
#define _mm512_cmpgt_epi16_mask(a, b) (uint32_t)~_mm512_cmple_epi16_mask(a, b)
#define _mm512_mask_sub_epi16(rest, k, a, b) _mm512_mask_mov_epi16(rest, k, _mm512_sub_epi16(a, b))
#define _mm512_cvtepi8_epi32(a) (__m512i) __builtin_convertvector((i8x16)(a), i32x16)
#define _mm512_cvtepu8_epi32(a) (__m512i) __builtin_convertvector((u8x16)(a), i32x16)
#define _mm512_cvtepi16_epi32(a) (__m512i) __builtin_convertvector((i16x16)(a), i32x16)
#define _mm512_cvtepi32_ps(a) __builtin_convertvector((i32x16)(a), __m512)
#define _mm512_cvttps_epi32 truncate_floats
#define _mm512_i32gather_epi32 gather_words
#define _mm512_maskz_loadu_epi8 load_masked_bytes
#define _mm512_reduce_add_epi32 add_lanes
#define _mm512_reduce_min_epi32 least_lane
#define _mm_mask_storeu_epi8 store_masked_bytes

/* SIMDe 0.7.4 answers "zero" as soon as one half of a 128-bit lane is. */
#undef _mm256_testz_si256
#define _mm256_testz_si256(a, b)                                                                   \
    (_mm256_movemask_epi8(_mm256_cmpeq_epi8((a) & (b), _mm256_setzero_si256())) == -1)

/* SIMDe 0.7.4 gives this name the arguments of its masked form. */
#undef _mm512_madd_epi16
#define _mm512_madd_epi16 simde_mm512_madd_epi16

static inline int32_t add_lanes(__m512i lanes) {
    uint32_t sum = 0;
    for (int i = 0; i < 16; i++)
        sum += (uint32_t)((i32x16)lanes)[i];
    return (int32_t)sum;
}

static inline int32_t least_lane(__m512i lanes) {
    int32_t least = INT32_MAX;
    for (int i = 0; i < 16; i++)
        least = ((i32x16)lanes)[i] < least ? ((i32x16)lanes)[i] : least;
    return least;
}

static inline __m512i gather_words(__m512i offsets, const uint8_t *base, int scale) {
    int32_t words[16];
    for (int i = 0; i < 16; i++)
        __builtin_memcpy(&words[i], base + scale * ((i32x16)offsets)[i], 4);
    return _mm512_loadu_si512(words);
}

/* SSE2's instruction, since C leaves NaN and large values undefined. */
static inline __m512i truncate_floats(__m512 floats) {
    i32x16 integers;
    for (int i = 0; i < 16; i++)
        integers[i] = _mm_cvttss_si32(_mm_set_ss(floats[i]));
    return (__m512i)integers;
}

/* As on the CPU, bytes outside the mask are never touched. */
static inline __m512i load_masked_bytes(uint64_t mask, const void *from) {
    uint8_t bytes[64];
    for (int i = 0; i < 64; i++)
        bytes[i] = mask >> i & 1 ? ((const uint8_t *)from)[i] : 0;
    return _mm512_loadu_si512(bytes);
}

static inline void store_masked_bytes(void *to, uint16_t mask, __m128i bytes) {
    for (int i = 0; i < 16; i++)
        if (mask >> i & 1)
            ((uint8_t *)to)[i] = ((u8x16)bytes)[i];
}

#endif
