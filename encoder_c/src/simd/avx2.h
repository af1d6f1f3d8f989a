/* Primitives for AVX2. */
#ifndef HALFHASH_SIMD_AVX2_H
#define HALFHASH_SIMD_AVX2_H

#include "x86.h"

#ifdef CORE_X86

#define SIMD_AVX2 __attribute__((target("avx2,fma,popcnt")))

typedef int32_t simd_integers_avx2 __attribute__((vector_size(32)));

SIMD_AVX2 INLINE __m256i simd_splat_avx2(uint8_t byte) { return _mm256_set1_epi8((char)byte); }
SIMD_AVX2 INLINE __m256i simd_splat_u32_avx2(uint32_t word) { return _mm256_set1_epi32((int)word); }

SIMD_AVX2 INLINE __m256i simd_load_avx2(const void *p) {
    return _mm256_loadu_si256((const __m256i_u *)p);
}
SIMD_AVX2 INLINE __m256i simd_load_lanes_avx2(const uint8_t *p, size_t step) {
    return _mm256_loadu2_m128i((const __m128i_u *)(p + step), (const __m128i_u *)p);
}

SIMD_AVX2 INLINE __m256i simd_bit_xor_avx2(__m256i a, __m256i b) { return _mm256_xor_si256(a, b); }
SIMD_AVX2 INLINE __m256i simd_add_u32_avx2(__m256i a, __m256i b) { return _mm256_add_epi32(a, b); }

SIMD_AVX2 INLINE __m256i simd_min_u32_avx2(__m256i a, __m256i b) { return _mm256_min_epu32(a, b); }

SIMD_AVX2 INLINE __m256i simd_max_u32_avx2(__m256i a, __m256i b) { return _mm256_max_epu32(a, b); }
SIMD_AVX2 INLINE __m256i simd_zip_avx2(__m256i a, __m256i b, size_t size, bool high) {
    if (size == 1)
        return high ? _mm256_unpackhi_epi8(a, b) : _mm256_unpacklo_epi8(a, b);
    if (size == 2)
        return high ? _mm256_unpackhi_epi16(a, b) : _mm256_unpacklo_epi16(a, b);
    return high ? _mm256_unpackhi_epi32(a, b) : _mm256_unpacklo_epi32(a, b);
}

/* A true comparison is -1, so it is subtracted. */
SIMD_AVX2 INLINE __m256i simd_push_test_avx2(__m256i word, __m256i a, __m256i b, size_t size) {
    if (size == 1)
        return _mm256_sub_epi8(_mm256_add_epi8(word, word), _mm256_cmpgt_epi8(a, b));
    if (size == 2)
        return _mm256_sub_epi16(_mm256_add_epi16(word, word), _mm256_cmpgt_epi16(a, b));
    const __m256 greater =
        _mm256_cmp_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), _CMP_GT_OQ);
    return _mm256_sub_epi32(_mm256_add_epi32(word, word), _mm256_castps_si256(greater));
}

SIMD_AVX2 INLINE __m256i simd_low_bytes_avx2(__m256i floats) {
    return _mm256_and_si256(_mm256_cvttps_epi32(_mm256_castsi256_ps(floats)),
                            _mm256_set1_epi32(255));
}

SIMD_AVX2 INLINE __m256i simd_mark_changes_avx2(__m256i marks, __m256i integers, __m256i floats) {
    const __m256 changed =
        _mm256_cmp_ps(_mm256_cvtepi32_ps(integers), _mm256_castsi256_ps(floats), _CMP_NEQ_UQ);
    return _mm256_or_si256(marks, _mm256_castps_si256(changed));
}

SIMD_AVX2 INLINE __m256i simd_pack_bytes_avx2(const __m256i *v) {
    const __m256i by_lane =
        _mm256_packus_epi16(_mm256_packs_epi32(v[0], v[1]), _mm256_packs_epi32(v[2], v[3]));
    return _mm256_permutevar8x32_epi32(by_lane, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

SIMD_AVX2 INLINE bool simd_is_zero_avx2(__m256i marks) { return _mm256_testz_si256(marks, marks); }

SIMD_AVX2 INLINE __m256i simd_swizzle_avx2(__m256i chunk, __m256i indices) {
    return _mm256_shuffle_epi8(chunk, indices);
}

SIMD_AVX2 INLINE uint32_t simd_bytes_above_avx2(__m256i a, __m256i b) {
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpgt_epi8(a, b));
}

SIMD_AVX2 INLINE __m256i simd_join_halves_avx2(__m256i high, __m256i low) {
    return _mm256_or_si256(_mm256_slli_epi32(high, 16), low);
}

SIMD_AVX2 INLINE __m256i simd_tally_ones_avx2(__m256i tally, __m256i bits) {
    const __m256i ones_in_nibble =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
    const __m256i low = _mm256_and_si256(bits, simd_splat_avx2(15));
    const __m256i high = _mm256_and_si256(_mm256_srli_epi16(bits, 4), simd_splat_avx2(15));
    return _mm256_add_epi8(tally, _mm256_add_epi8(_mm256_shuffle_epi8(ones_in_nibble, low),
                                                  _mm256_shuffle_epi8(ones_in_nibble, high)));
}

SIMD_AVX2 INLINE __m256i simd_tally_to_u32_avx2(__m256i tally) {
    return _mm256_madd_epi16(_mm256_maddubs_epi16(tally, simd_splat_avx2(1)), _mm256_set1_epi16(1));
}

SIMD_AVX2 INLINE uint32_t simd_lanes_below_avx2(__m256i a, __m256i b) {
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(b, a)));
}

/* Each half is packed by itself. Byte j of an entry names the lane of its bit number j among the
 * set ones. */
SIMD_AVX2 INLINE size_t simd_store_chosen_avx2(uint32_t *p, __m256i a, uint32_t lanes) {
    static const uint32_t orders[16] = {0,      0,        0x01,     0x0100,    0x02,   0x0200,
                                        0x0201, 0x020100, 0x03,     0x0300,    0x0301, 0x030100,
                                        0x0302, 0x030200, 0x030201, 0x03020100};
    const uint64_t both = (uint64_t)orders[lanes >> 4] << 32 | orders[lanes & 15];
    const __m256 packed = _mm256_permutevar_ps(
        _mm256_castsi256_ps(a), _mm256_cvtepu8_epi32(_mm_cvtsi64_si128((long long)both)));
    _mm_storeu_si128((__m128i_u *)p, _mm256_castsi256_si128(_mm256_castps_si256(packed)));
    _mm_storeu_si128((__m128i_u *)(p + __builtin_popcount(lanes & 15)),
                     _mm256_extracti128_si256(_mm256_castps_si256(packed), 1));
    return (size_t)__builtin_popcount(lanes);
}

SIMD_AVX2 INLINE __m256i simd_add_pairs_avx2(__m256i a, __m256i b) {
    return _mm256_permute4x64_epi64(_mm256_hadd_epi32(a, b), 0xD8);
}

SIMD_AVX2 INLINE __m256 simd_multiply_add_avx2(__m256 a, __m256 b, __m256 sum) {
    return _mm256_fmadd_ps(a, b, sum);
}

SIMD_AVX2 INLINE uint32_t simd_lanes_above_zero_avx2(__m256 floats) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(floats, _mm256_setzero_ps(), _CMP_GT_OQ));
}

/* maddubs would saturate at 255 * 127 * 2, so this takes two int16 values to a lane, not four
 * bytes. */
SIMD_AVX2 INLINE __m256i simd_add_dots_avx2(__m256i sums, __m256i values, __m256i weights) {
    return (__m256i)((simd_integers_avx2)sums +
                     (simd_integers_avx2)_mm256_madd_epi16(values, weights));
}

#if (defined(__GNUC__) && __GNUC__ >= 11) || (defined(__clang__) && __clang_major__ >= 13)
#define SIMD_AVX_VNNI __attribute__((target("avx2,fma,popcnt,avxvnni")))

SIMD_AVX_VNNI INLINE __m256i simd_add_dots_avx_vnni(__m256i sums, __m256i bytes, __m256i weights) {
    return _mm256_dpbusd_avx_epi32(sums, bytes, weights);
}
#endif

typedef int16_t simd_shorts_avx2 __attribute__((vector_size(32)));
typedef uint16_t simd_halves_avx2 __attribute__((vector_size(32)));
typedef uint32_t simd_words_avx2 __attribute__((vector_size(32)));

SIMD_AVX2 INLINE __m256i simd_min_i16_avx2(__m256i a, __m256i b) { return _mm256_min_epi16(a, b); }
SIMD_AVX2 INLINE __m256i simd_max_i16_avx2(__m256i a, __m256i b) { return _mm256_max_epi16(a, b); }
SIMD_AVX2 INLINE __m256i simd_max_i32_avx2(__m256i a, __m256i b) { return _mm256_max_epi32(a, b); }
SIMD_AVX2 INLINE __m256i simd_excess_u16_avx2(__m256i a, __m256i b) {
    return _mm256_subs_epu16(a, b);
}
SIMD_AVX2 INLINE __m256i simd_scale_i16_avx2(__m256i a, __m256i b) {
    return _mm256_mulhrs_epi16(a, b);
}
SIMD_AVX2 INLINE __m256i simd_weigh_pairs_avx2(__m256i a, __m256i b) {
    return _mm256_maddubs_epi16(a, b);
}
SIMD_AVX2 INLINE __m256i simd_abs_i16_avx2(__m256i a) { return _mm256_abs_epi16(a); }

SIMD_AVX2 INLINE __m256i simd_gather_u32_avx2(const uint8_t *base, __m256i offsets) {
    return _mm256_i32gather_epi32((const int *)(const void *)base, offsets, 1);
}

SIMD_AVX2 INLINE void simd_store_low_bytes_avx2(uint8_t *p, __m256i a) {
    _mm_storeu_si128((__m128i_u *)p,
                     _mm_packus_epi16(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1)));
}

SIMD_AVX2 INLINE void simd_store_products_avx2(int32_t *p, __m256i a, __m256i b, __m256i c) {
    const __m256i minus_c = _mm256_sub_epi16(simd_splat_avx2(0), c);
    const __m256i low =
        _mm256_madd_epi16(_mm256_unpacklo_epi16(a, c), _mm256_unpacklo_epi16(b, minus_c));
    const __m256i high =
        _mm256_madd_epi16(_mm256_unpackhi_epi16(a, c), _mm256_unpackhi_epi16(b, minus_c));
    _mm256_storeu_si256((__m256i_u *)p, _mm256_permute2x128_si256(low, high, 0x20));
    _mm256_storeu_si256((__m256i_u *)(p + 8), _mm256_permute2x128_si256(low, high, 0x31));
}

SIMD_AVX2 INLINE __m256i simd_load_i8_as_i16_avx2(const uint8_t *p) {
    return _mm256_cvtepi8_epi16(_mm_loadu_si128((const __m128i_u *)p));
}

SIMD_AVX2 INLINE __m256i simd_add_products_i16_avx2(__m256i sums, __m256i a, __m256i b) {
    return _mm256_add_epi32(sums, _mm256_madd_epi16(a, b));
}

SIMD_AVX2 INLINE int32_t simd_total_i32_avx2(__m256i a) {
    __m128i part = _mm_add_epi32(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1));
    part = _mm_add_epi32(part, _mm_shuffle_epi32(part, 0x4E));
    return _mm_cvtsi128_si32(_mm_add_epi32(part, _mm_shuffle_epi32(part, 0xB1)));
}

SIMD_AVX2 INLINE int32_t simd_least_i32_avx2(__m256i a, __m256i b) {
    a = _mm256_min_epi32(a, b);
    __m128i part = _mm_min_epi32(_mm256_castsi256_si128(a), _mm256_extracti128_si256(a, 1));
    part = _mm_min_epi32(part, _mm_shuffle_epi32(part, 0x4E));
    return _mm_cvtsi128_si32(_mm_min_epi32(part, _mm_shuffle_epi32(part, 0xB1)));
}

SIMD_AVX2 INLINE __m256i simd_add_chosen_i8_avx2(__m256i sums, uint64_t bits, __m256i bytes) {
    const __m256i places =
        _mm256_setr_epi64x(0, 0x0101010101010101, 0x0202020202020202, 0x0303030303030303);
    const __m256i spread = _mm256_shuffle_epi8(simd_splat_u32_avx2((uint32_t)bits), places);
    const __m256i own = _mm256_and_si256(spread, _mm256_set1_epi64x((int64_t)0x8040201008040201));
    const __m256i ones = _mm256_min_epu8(own, simd_splat_avx2(1));
    return _mm256_add_epi16(sums, _mm256_maddubs_epi16(ones, bytes));
}

#endif

#endif
