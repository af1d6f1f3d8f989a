/* Primitives for AVX-512. */
#ifndef HALFHASH_SIMD_AVX512_H
#define HALFHASH_SIMD_AVX512_H

#include "x86.h"

#ifdef CORE_X86

#define SIMD_AVX512_WITH(subset)                                                                   \
    __attribute__((target("avx2,fma,popcnt,avx512f,avx512bw,avx512dq,avx512vl" subset)))
#define SIMD_AVX512 SIMD_AVX512_WITH("")
#define SIMD_AVX512_VBMI SIMD_AVX512_WITH(",avx512vbmi")
#define SIMD_AVX512_VNNI SIMD_AVX512_WITH(",avx512vnni")
#define SIMD_AVX512_VPOPCNTDQ SIMD_AVX512_WITH(",avx512vpopcntdq")

typedef int32_t simd_integers_avx512 __attribute__((vector_size(64)));

SIMD_AVX512 INLINE __m512i simd_splat_avx512(uint8_t byte) { return _mm512_set1_epi8((char)byte); }
SIMD_AVX512 INLINE __m512i simd_splat_u32_avx512(uint32_t word) {
    return _mm512_set1_epi32((int)word);
}

SIMD_AVX512 INLINE __m512i simd_load_avx512(const void *p) { return _mm512_loadu_si512(p); }
SIMD_AVX512 INLINE __m512i simd_load_lanes_avx512(const uint8_t *p, size_t step) {
    __m512i lanes = _mm512_castsi128_si512(_mm_loadu_si128((const __m128i_u *)p));
    lanes = _mm512_inserti32x4(lanes, _mm_loadu_si128((const __m128i_u *)(p + step)), 1);
    lanes = _mm512_inserti32x4(lanes, _mm_loadu_si128((const __m128i_u *)(p + 2 * step)), 2);
    return _mm512_inserti32x4(lanes, _mm_loadu_si128((const __m128i_u *)(p + 3 * step)), 3);
}

SIMD_AVX512 INLINE __m512i simd_bit_xor_avx512(__m512i a, __m512i b) {
    return _mm512_xor_si512(a, b);
}
SIMD_AVX512 INLINE __m512i simd_add_u32_avx512(__m512i a, __m512i b) {
    return _mm512_add_epi32(a, b);
}

SIMD_AVX512 INLINE __m512i simd_min_u32_avx512(__m512i a, __m512i b) {
    return _mm512_min_epu32(a, b);
}

SIMD_AVX512 INLINE __m512i simd_max_u32_avx512(__m512i a, __m512i b) {
    return _mm512_max_epu32(a, b);
}
SIMD_AVX512 INLINE __m512i simd_zip_avx512(__m512i a, __m512i b, size_t size, bool high) {
    if (size == 1)
        return high ? _mm512_unpackhi_epi8(a, b) : _mm512_unpacklo_epi8(a, b);
    if (size == 2)
        return high ? _mm512_unpackhi_epi16(a, b) : _mm512_unpacklo_epi16(a, b);
    return high ? _mm512_unpackhi_epi32(a, b) : _mm512_unpacklo_epi32(a, b);
}

SIMD_AVX512 INLINE __m512i simd_push_test_avx512(__m512i word, __m512i a, __m512i b, size_t size) {
    const __m512i minus_one = simd_splat_avx512(0xFF);
    if (size == 1) {
        word = _mm512_add_epi8(word, word);
        return _mm512_mask_sub_epi8(word, _mm512_cmpgt_epi8_mask(a, b), word, minus_one);
    }
    if (size == 2) {
        word = _mm512_add_epi16(word, word);
        return _mm512_mask_sub_epi16(word, _mm512_cmpgt_epi16_mask(a, b), word, minus_one);
    }
    const __mmask16 greater =
        _mm512_cmp_ps_mask(_mm512_castsi512_ps(a), _mm512_castsi512_ps(b), _CMP_GT_OQ);
    word = _mm512_add_epi32(word, word);
    return _mm512_mask_sub_epi32(word, greater, word, minus_one);
}

SIMD_AVX512 INLINE __m512i simd_low_bytes_avx512(__m512i floats) {
    return _mm512_and_si512(_mm512_cvttps_epi32(_mm512_castsi512_ps(floats)),
                            simd_splat_u32_avx512(255));
}

SIMD_AVX512 INLINE __m512i simd_mark_changes_avx512(__m512i marks, __m512i integers,
                                                    __m512i floats) {
    const __mmask16 changed =
        _mm512_cmp_ps_mask(_mm512_cvtepi32_ps(integers), _mm512_castsi512_ps(floats), _CMP_NEQ_UQ);
    return _mm512_mask_mov_epi32(marks, changed, simd_splat_avx512(0xFF));
}

SIMD_AVX512 INLINE __m512i simd_pack_bytes_avx512(const __m512i *v) {
    const __m512i by_lane =
        _mm512_packus_epi16(_mm512_packs_epi32(v[0], v[1]), _mm512_packs_epi32(v[2], v[3]));
    const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
    return _mm512_permutexvar_epi32(order, by_lane);
}

SIMD_AVX512 INLINE bool simd_is_zero_avx512(__m512i marks) {
    return !_mm512_test_epi32_mask(marks, marks);
}

SIMD_AVX512 INLINE __m512i simd_join_halves_avx512(__m512i high, __m512i low) {
    const __m512i upward = _mm512_set4_epi32(0x0D0C0000, 0x09080000, 0x05040000, 0x01000000);
    return _mm512_mask_shuffle_epi8(low, 0xCCCCCCCCCCCCCCCC, high, upward);
}

SIMD_AVX512_VPOPCNTDQ INLINE __m512i simd_tally_ones_avx512(__m512i tally, __m512i bits) {
    return _mm512_add_epi32(tally, _mm512_popcnt_epi32(bits));
}

SIMD_AVX512 INLINE __m512i simd_tally_to_u32_avx512(__m512i tally) { return tally; }

SIMD_AVX512 INLINE uint32_t simd_lanes_below_avx512(__m512i a, __m512i b) {
    return _mm512_cmplt_epi32_mask(a, b);
}

SIMD_AVX512 INLINE __m512i simd_add_pairs_avx512(__m512i a, __m512i b) {
    const __m512i order = _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7);
    const __m512i sums = _mm512_madd_epi16(_mm512_packs_epi32(a, b), _mm512_set1_epi16(1));
    return _mm512_permutexvar_epi64(order, sums);
}

SIMD_AVX512 INLINE size_t simd_store_chosen_avx512(uint32_t *p, __m512i a, uint32_t lanes) {
    _mm512_storeu_si512(p, _mm512_mask_compress_epi32(a, (__mmask16)lanes, a));
    return (size_t)__builtin_popcount(lanes);
}

SIMD_AVX512 INLINE __m512 simd_multiply_add_avx512(__m512 a, __m512 b, __m512 sum) {
    return _mm512_fmadd_ps(a, b, sum);
}

SIMD_AVX512 INLINE uint32_t simd_lanes_above_zero_avx512(__m512 floats) {
    return _mm512_cmp_ps_mask(floats, _mm512_setzero_ps(), _CMP_GT_OQ);
}

SIMD_AVX512_VNNI INLINE __m512i simd_add_dots_avx512(__m512i sums, __m512i bytes, __m512i weights) {
    return _mm512_dpbusd_epi32(sums, bytes, weights);
}

typedef int16_t simd_shorts_avx512 __attribute__((vector_size(64)));
typedef uint16_t simd_halves_avx512 __attribute__((vector_size(64)));
typedef uint32_t simd_words_avx512 __attribute__((vector_size(64)));

SIMD_AVX512 INLINE __m512i simd_min_i16_avx512(__m512i a, __m512i b) {
    return _mm512_min_epi16(a, b);
}
SIMD_AVX512 INLINE __m512i simd_max_i16_avx512(__m512i a, __m512i b) {
    return _mm512_max_epi16(a, b);
}
SIMD_AVX512 INLINE __m512i simd_max_i32_avx512(__m512i a, __m512i b) {
    return _mm512_max_epi32(a, b);
}
SIMD_AVX512 INLINE __m512i simd_excess_u16_avx512(__m512i a, __m512i b) {
    return _mm512_subs_epu16(a, b);
}
SIMD_AVX512 INLINE __m512i simd_scale_i16_avx512(__m512i a, __m512i b) {
    return _mm512_mulhrs_epi16(a, b);
}
SIMD_AVX512 INLINE __m512i simd_weigh_pairs_avx512(__m512i a, __m512i b) {
    return _mm512_maddubs_epi16(a, b);
}
SIMD_AVX512 INLINE __m512i simd_swizzle_avx512(__m512i a, __m512i b) {
    return _mm512_shuffle_epi8(a, b);
}
SIMD_AVX512 INLINE __m512i simd_abs_i16_avx512(__m512i a) { return _mm512_abs_epi16(a); }

/* Without optimisation, GCC's own macro for this draws a warning. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
SIMD_AVX512 INLINE __m512i simd_gather_u32_avx512(const uint8_t *base, __m512i offsets) {
    return _mm512_i32gather_epi32(offsets, base, 1);
}
#pragma GCC diagnostic pop

SIMD_AVX512 INLINE void simd_store_low_bytes_avx512(uint8_t *p, __m512i a) {
    _mm256_storeu_si256((__m256i_u *)p, _mm512_cvtepi16_epi8(a));
}

SIMD_AVX512 INLINE void simd_store_products_avx512(int32_t *p, __m512i a, __m512i b, __m512i c) {
    const __m512i minus_c = _mm512_sub_epi16(simd_splat_avx512(0), c);
    const __m512i low =
        _mm512_madd_epi16(_mm512_unpacklo_epi16(a, c), _mm512_unpacklo_epi16(b, minus_c));
    const __m512i high =
        _mm512_madd_epi16(_mm512_unpackhi_epi16(a, c), _mm512_unpackhi_epi16(b, minus_c));
    _mm512_storeu_si512(
        p, _mm512_permutex2var_epi64(low, _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), high));
    _mm512_storeu_si512(p + 16, _mm512_permutex2var_epi64(
                                    low, _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15), high));
}

SIMD_AVX512 INLINE __m512i simd_load_i8_as_i16_avx512(const uint8_t *p) {
    return _mm512_cvtepi8_epi16(_mm256_loadu_si256((const __m256i_u *)p));
}

SIMD_AVX512 INLINE __m512i simd_add_products_i16_avx512(__m512i sums, __m512i a, __m512i b) {
    return _mm512_add_epi32(sums, _mm512_madd_epi16(a, b));
}

SIMD_AVX512 INLINE int32_t simd_total_i32_avx512(__m512i a) { return _mm512_reduce_add_epi32(a); }

SIMD_AVX512 INLINE int32_t simd_least_i32_avx512(__m512i a, __m512i b) {
    return _mm512_reduce_min_epi32(_mm512_min_epi32(a, b));
}

SIMD_AVX512 INLINE __m512i simd_add_chosen_i8_avx512(__m512i sums, uint64_t bits, __m512i bytes) {
    const __m512i chosen = _mm512_maskz_mov_epi8(bits, bytes);
    return _mm512_add_epi16(sums, _mm512_maddubs_epi16(simd_splat_avx512(1), chosen));
}

#endif

#endif
