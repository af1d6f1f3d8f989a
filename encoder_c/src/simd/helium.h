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
