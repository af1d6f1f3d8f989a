/* Primitives for WebAssembly SIMD, which -msimd128 turns on. */
#ifndef HALFHASH_SIMD_WASM_H
#define HALFHASH_SIMD_WASM_H

#include "common.h"

#ifdef CORE_WASM
#include <wasm_simd128.h>

INLINE v128_t simd_splat_wasm(uint8_t byte) { return wasm_u8x16_splat(byte); }
INLINE v128_t simd_load_wasm(const void *p) { return wasm_v128_load(p); }
INLINE v128_t simd_load_lanes_wasm(const uint8_t *p, size_t step) {
    (void)step;
    return wasm_v128_load(p);
}

INLINE v128_t simd_bit_xor_wasm(v128_t a, v128_t b) { return wasm_v128_xor(a, b); }
INLINE v128_t simd_add_u32_wasm(v128_t a, v128_t b) { return wasm_i32x4_add(a, b); }

INLINE v128_t simd_min_u32_wasm(v128_t a, v128_t b) { return wasm_u32x4_min(a, b); }
INLINE v128_t simd_max_u32_wasm(v128_t a, v128_t b) { return wasm_u32x4_max(a, b); }

INLINE v128_t simd_join_halves_wasm(v128_t high, v128_t low) {
    return wasm_v128_or(wasm_i32x4_shl(high, 16), low);
}

INLINE v128_t simd_tally_ones_wasm(v128_t tally, v128_t bits) {
    return wasm_i8x16_add(tally, wasm_i8x16_popcnt(bits));
}

INLINE v128_t simd_tally_to_u32_wasm(v128_t tally) {
    return wasm_u32x4_extadd_pairwise_u16x8(wasm_u16x8_extadd_pairwise_u8x16(tally));
}

INLINE v128_t simd_zip_wasm(v128_t a, v128_t b, size_t size, bool high) {
    if (size == 1)
        return high ? wasm_i8x16_shuffle(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30,
                                         15, 31)
                    : wasm_i8x16_shuffle(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7,
                                         23);
    if (size == 2)
        return high ? wasm_i16x8_shuffle(a, b, 4, 12, 5, 13, 6, 14, 7, 15)
                    : wasm_i16x8_shuffle(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
    return high ? wasm_i32x4_shuffle(a, b, 2, 6, 3, 7) : wasm_i32x4_shuffle(a, b, 0, 4, 1, 5);
}

/* A true comparison is -1, so it is subtracted. */
INLINE v128_t simd_push_test_wasm(v128_t word, v128_t a, v128_t b, size_t size) {
    if (size == 1)
        return wasm_i8x16_sub(wasm_i8x16_add(word, word), wasm_i8x16_gt(a, b));
    if (size == 2)
        return wasm_i16x8_sub(wasm_i16x8_add(word, word), wasm_i16x8_gt(a, b));
    return wasm_i32x4_sub(wasm_i32x4_add(word, word), wasm_f32x4_gt(a, b));
}

INLINE v128_t simd_swizzle_wasm(v128_t chunk, v128_t indices) {
    return wasm_i8x16_swizzle(chunk, indices);
}
INLINE uint32_t simd_bytes_above_wasm(v128_t a, v128_t b) {
    return wasm_i8x16_bitmask(wasm_i8x16_gt(a, b));
}

typedef int16_t simd_shorts_wasm __attribute__((vector_size(16)));
typedef uint16_t simd_halves_wasm __attribute__((vector_size(16)));
typedef uint32_t simd_words_wasm __attribute__((vector_size(16)));

INLINE v128_t simd_min_i16_wasm(v128_t a, v128_t b) { return wasm_i16x8_min(a, b); }
INLINE v128_t simd_max_i16_wasm(v128_t a, v128_t b) { return wasm_i16x8_max(a, b); }
INLINE v128_t simd_max_i32_wasm(v128_t a, v128_t b) { return wasm_i32x4_max(a, b); }
INLINE v128_t simd_excess_u16_wasm(v128_t a, v128_t b) { return wasm_u16x8_sub_sat(a, b); }
INLINE v128_t simd_scale_i16_wasm(v128_t a, v128_t b) { return wasm_i16x8_q15mulr_sat(a, b); }
INLINE v128_t simd_abs_i16_wasm(v128_t a) { return wasm_i16x8_abs(a); }
INLINE v128_t simd_splat_u32_wasm(uint32_t word) { return wasm_u32x4_splat(word); }
INLINE uint32_t simd_lanes_below_wasm(v128_t a, v128_t b) {
    return wasm_i32x4_bitmask(wasm_i32x4_lt(a, b));
}

INLINE v128_t simd_add_pairs_wasm(v128_t a, v128_t b) {
    return wasm_i32x4_add(wasm_i32x4_shuffle(a, b, 0, 2, 4, 6),
                          wasm_i32x4_shuffle(a, b, 1, 3, 5, 7));
}

INLINE v128_t simd_pack_bytes_wasm(const v128_t *v) {
    return wasm_u8x16_narrow_i16x8(wasm_i16x8_narrow_i32x4(v[0], v[1]),
                                   wasm_i16x8_narrow_i32x4(v[2], v[3]));
}

INLINE v128_t simd_weigh_pairs_wasm(v128_t bytes, v128_t weights) {
    const simd_halves_wasm x = (simd_halves_wasm)bytes, w = (simd_halves_wasm)weights;
    return (v128_t)((x & 255) * (w & 255) + (x >> 8) * (w >> 8));
}

INLINE void simd_store_low_bytes_wasm(uint8_t *p, v128_t a) {
    wasm_v128_store64_lane(p, wasm_u8x16_narrow_i16x8(a, a), 0);
}

INLINE v128_t simd_gather_u32_wasm(const uint8_t *base, v128_t offsets) {
    const simd_words_wasm at = (simd_words_wasm)offsets;
    return wasm_u32x4_make(simd_load_u32(base + at[0]), simd_load_u32(base + at[1]),
                           simd_load_u32(base + at[2]), simd_load_u32(base + at[3]));
}

INLINE void simd_store_products_wasm(int32_t *p, v128_t a, v128_t b, v128_t c) {
    const v128_t minus_c = wasm_i16x8_neg(c);
    wasm_v128_store(p, wasm_i32x4_dot_i16x8(simd_zip_wasm(a, c, 2, false),
                                            simd_zip_wasm(b, minus_c, 2, false)));
    wasm_v128_store(p + 4, wasm_i32x4_dot_i16x8(simd_zip_wasm(a, c, 2, true),
                                                simd_zip_wasm(b, minus_c, 2, true)));
}

INLINE v128_t simd_load_i8_as_i16_wasm(const uint8_t *p) { return wasm_i16x8_load8x8(p); }

INLINE v128_t simd_add_products_i16_wasm(v128_t sums, v128_t a, v128_t b) {
    return wasm_i32x4_add(sums, wasm_i32x4_dot_i16x8(a, b));
}

INLINE int32_t simd_total_i32_wasm(v128_t a) {
    a = wasm_i32x4_add(a, wasm_i32x4_shuffle(a, a, 2, 3, 0, 1));
    return wasm_i32x4_extract_lane(wasm_i32x4_add(a, wasm_i32x4_shuffle(a, a, 1, 0, 3, 2)), 0);
}

INLINE int32_t simd_least_i32_wasm(v128_t a, v128_t b) {
    a = wasm_i32x4_min(a, b);
    a = wasm_i32x4_min(a, wasm_i32x4_shuffle(a, a, 2, 3, 0, 1));
    return wasm_i32x4_extract_lane(wasm_i32x4_min(a, wasm_i32x4_shuffle(a, a, 1, 0, 3, 2)), 0);
}

INLINE v128_t simd_add_chosen_i8_wasm(v128_t sums, uint64_t bits, v128_t bytes) {
    const v128_t pairs = wasm_u16x8_splat((uint16_t)bits),
                 own = wasm_u64x2_splat(0x8040201008040201);
    const v128_t spread =
        wasm_i8x16_shuffle(pairs, pairs, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
    const v128_t chosen = wasm_v128_and(wasm_i8x16_eq(wasm_v128_and(spread, own), own), bytes);
    return wasm_i16x8_add(sums, wasm_i16x8_extadd_pairwise_i8x16(chosen));
}

#endif

#endif
