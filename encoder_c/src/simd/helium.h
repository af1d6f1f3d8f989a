/* Primitives for Helium, the vector extension of Cortex-M55 and M85. */
#ifndef HALFHASH_SIMD_HELIUM_H
#define HALFHASH_SIMD_HELIUM_H

#include "common.h"

#ifdef CORE_HELIUM
#include <arm_mve.h>

typedef int16_t simd_shorts_helium __attribute__((vector_size(16)));
typedef uint16_t simd_halves_helium __attribute__((vector_size(16)));
typedef uint32_t simd_words_helium __attribute__((vector_size(16)));

INLINE uint8x16_t simd_min_i16_helium(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vminq_s16((int16x8_t)a, (int16x8_t)b);
}

INLINE uint8x16_t simd_max_i16_helium(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vmaxq_s16((int16x8_t)a, (int16x8_t)b);
}

INLINE uint8x16_t simd_max_i32_helium(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE uint8x16_t simd_excess_u16_helium(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vqsubq_u16((uint16x8_t)a, (uint16x8_t)b);
}

INLINE uint8x16_t simd_scale_i16_helium(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vqrdmulhq_s16((int16x8_t)a, (int16x8_t)b);
}

INLINE uint8x16_t simd_abs_i16_helium(uint8x16_t a) { return (uint8x16_t)vabsq_s16((int16x8_t)a); }

INLINE uint8x16_t simd_load_helium(const void *p) { return vld1q_u8((const uint8_t *)p); }
INLINE uint8x16_t simd_splat_u32_helium(uint32_t word) { return (uint8x16_t)vdupq_n_u32(word); }

INLINE uint8x16_t simd_splat_helium(uint8_t byte) { return vdupq_n_u8(byte); }
INLINE uint8x16_t simd_bit_xor_helium(uint8x16_t a, uint8x16_t b) { return veorq_u8(a, b); }

INLINE uint8x16_t simd_add_u32_helium(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vaddq_u32((uint32x4_t)a, (uint32x4_t)b);
}

INLINE uint8x16_t simd_min_u32_helium(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vminq_u32((uint32x4_t)a, (uint32x4_t)b);
}

INLINE uint8x16_t simd_max_u32_helium(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
}

INLINE uint8x16_t simd_join_halves_helium(uint8x16_t high, uint8x16_t low) {
    return (uint8x16_t)vsliq_n_u32((uint32x4_t)low, (uint32x4_t)high, 16);
}

/* No instruction counts ones, so a gather looks each byte's count up. */
INLINE uint8x16_t simd_count_ones_helium(uint8x16_t bits) {
#define SIMD_ONES_2(n) n, n + 1, n + 1, n + 2
#define SIMD_ONES_4(n) SIMD_ONES_2(n), SIMD_ONES_2(n + 1), SIMD_ONES_2(n + 1), SIMD_ONES_2(n + 2)
#define SIMD_ONES_6(n) SIMD_ONES_4(n), SIMD_ONES_4(n + 1), SIMD_ONES_4(n + 1), SIMD_ONES_4(n + 2)
    static const uint8_t ones[256] = {SIMD_ONES_6(0), SIMD_ONES_6(1), SIMD_ONES_6(1),
                                      SIMD_ONES_6(2)};
    return vldrbq_gather_offset_u8(ones, bits);
}

INLINE uint8x16_t simd_tally_ones_helium(uint8x16_t tally, uint8x16_t bits) {
    return vaddq_u8(tally, simd_count_ones_helium(bits));
}

INLINE uint8x16_t simd_tally_to_u32_helium(uint8x16_t tally) {
    const uint16x8_t pairs = vaddq_u16(vmovlbq_u8(tally), vmovltq_u8(tally));
    return (uint8x16_t)vaddq_u32(vmovlbq_u16(pairs), vmovltq_u16(pairs));
}

INLINE void simd_store_low_bytes_helium(uint8_t *p, uint8x16_t a) { vstrbq_u16(p, (uint16x8_t)a); }

/* A predicate has four bits for each lane. The product moves one of each to bits 12 to 15. */
INLINE uint32_t simd_lanes_below_helium(uint8x16_t a, uint8x16_t b) {
    return (vcmpltq_s32((int32x4_t)a, (int32x4_t)b) & 0x1111u) * 0x1248u >> 12 & 15;
}

INLINE void simd_store_products_helium(int32_t *p, uint8x16_t a, uint8x16_t b, uint8x16_t c) {
    const int16x8_t x = (int16x8_t)a, y = (int16x8_t)b, z = (int16x8_t)c;
    const int32x4x2_t even_and_odd = {{vsubq_s32(vmullbq_int_s16(x, y), vmullbq_int_s16(z, z)),
                                       vsubq_s32(vmulltq_int_s16(x, y), vmulltq_int_s16(z, z))}};
    vst2q_s32(p, even_and_odd);
}

#endif

#endif
