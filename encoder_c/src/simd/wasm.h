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

INLINE v128_t simd_max_u32_wasm(v128_t a, v128_t b) { return wasm_u32x4_max(a, b); }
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

#endif

#endif
