/* Primitives for NEON, on AArch64 and ARMv7. */
#ifndef HALFHASH_SIMD_NEON_H
#define HALFHASH_SIMD_NEON_H

#include "common.h"

#ifdef CORE_NEON
#include <arm_neon.h>

typedef int32_t simd_integers_neon __attribute__((vector_size(16)));

INLINE uint8x16_t simd_splat_neon(uint8_t byte) { return vdupq_n_u8(byte); }
INLINE uint8x16_t simd_splat_u32_neon(uint32_t word) { return (uint8x16_t)vdupq_n_u32(word); }

INLINE uint8x16_t simd_load_neon(const void *p) { return vld1q_u8((const uint8_t *)p); }
INLINE uint8x16_t simd_load_lanes_neon(const uint8_t *p, size_t step) {
    (void)step;
    return vld1q_u8(p);
}

INLINE uint8x16_t simd_bit_xor_neon(uint8x16_t a, uint8x16_t b) { return veorq_u8(a, b); }

INLINE uint8x16_t simd_add_u32_neon(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vaddq_u32((uint32x4_t)a, (uint32x4_t)b);
}

INLINE uint8x16_t simd_min_u32_neon(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vminq_u32((uint32x4_t)a, (uint32x4_t)b);
}

INLINE uint8x16_t simd_max_u32_neon(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vmaxq_u32((uint32x4_t)a, (uint32x4_t)b);
}

INLINE uint8x16_t simd_zip_neon(uint8x16_t a, uint8x16_t b, size_t size, bool high) {
    if (size == 1)
        return vzipq_u8(a, b).val[high];
    if (size == 2)
        return (uint8x16_t)vzipq_u16((uint16x8_t)a, (uint16x8_t)b).val[high];
    return (uint8x16_t)vzipq_u32((uint32x4_t)a, (uint32x4_t)b).val[high];
}

/* One shift-and-insert keeps the comparison's lowest bit and puts the word above it. */
INLINE uint8x16_t simd_push_test_neon(uint8x16_t word, uint8x16_t a, uint8x16_t b, size_t size) {
    if (size == 1)
        return vsliq_n_u8(vcgtq_s8((int8x16_t)a, (int8x16_t)b), word, 1);
    if (size == 2)
        return (uint8x16_t)vsliq_n_u16(vcgtq_s16((int16x8_t)a, (int16x8_t)b), (uint16x8_t)word, 1);
    return (uint8x16_t)vsliq_n_u32(vcgtq_f32((float32x4_t)a, (float32x4_t)b), (uint32x4_t)word, 1);
}

INLINE uint8x16_t simd_low_bytes_neon(uint8x16_t floats) {
    return (uint8x16_t)vandq_s32(vcvtq_s32_f32((float32x4_t)floats), vdupq_n_s32(255));
}

INLINE uint8x16_t simd_mark_changes_neon(uint8x16_t marks, uint8x16_t integers, uint8x16_t floats) {
    const uint32x4_t same = vceqq_f32(vcvtq_f32_s32((int32x4_t)integers), (float32x4_t)floats);
    return vornq_u8(marks, (uint8x16_t)same);
}

INLINE uint8x16_t simd_pack_bytes_neon(const uint8x16_t *v) {
    return vuzpq_u8(vuzpq_u8(v[0], v[1]).val[0], vuzpq_u8(v[2], v[3]).val[0]).val[0];
}

INLINE bool simd_is_zero_neon(uint8x16_t marks) {
    return !vget_lane_u64((uint64x1_t)vorr_u8(vget_low_u8(marks), vget_high_u8(marks)), 0);
}

INLINE uint8x16_t simd_join_halves_neon(uint8x16_t high, uint8x16_t low) {
    return (uint8x16_t)vsliq_n_u32((uint32x4_t)low, (uint32x4_t)high, 16);
}

INLINE uint8x16_t simd_tally_ones_neon(uint8x16_t tally, uint8x16_t bits) {
    return vaddq_u8(tally, vcntq_u8(bits));
}

INLINE uint8x16_t simd_tally_to_u32_neon(uint8x16_t tally) {
    return (uint8x16_t)vpaddlq_u16(vpaddlq_u8(tally));
}

INLINE uint32_t simd_sum_lanes_neon(uint32x4_t lanes) {
#ifdef __aarch64__
    return vaddvq_u32(lanes);
#else
    const uint32x2_t halves = vadd_u32(vget_low_u32(lanes), vget_high_u32(lanes));
    return vget_lane_u32(vpadd_u32(halves, halves), 0);
#endif
}

INLINE uint32_t simd_lane_bits_neon(uint32x4_t comparison) {
    const uint32x4_t bit_values = {1, 2, 4, 8};
    return simd_sum_lanes_neon(vandq_u32(comparison, bit_values));
}

INLINE uint32_t simd_lanes_below_neon(uint8x16_t a, uint8x16_t b) {
    return simd_lane_bits_neon(vcltq_s32((int32x4_t)a, (int32x4_t)b));
}

INLINE uint8x16_t simd_add_pairs_neon(uint8x16_t a, uint8x16_t b) {
    const uint32x4_t left = (uint32x4_t)a, right = (uint32x4_t)b;
#ifdef __aarch64__
    return (uint8x16_t)vpaddq_u32(left, right);
#else
    return (uint8x16_t)vcombine_u32(vpadd_u32(vget_low_u32(left), vget_high_u32(left)),
                                    vpadd_u32(vget_low_u32(right), vget_high_u32(right)));
#endif
}

INLINE float32x4_t simd_multiply_add_neon(float32x4_t a, float32x4_t b, float32x4_t sum) {
#ifdef __ARM_FEATURE_FMA
    return vfmaq_f32(sum, a, b);
#else
    return vmlaq_f32(sum, a, b);
#endif
}

INLINE uint32_t simd_lanes_above_zero_neon(float32x4_t floats) {
    return simd_lane_bits_neon(vcgtq_f32(floats, vdupq_n_f32(0)));
}

/* 255 * 128 < 2^15, so each product fits int16. Even and odd bytes are multiplied apart. */
INLINE uint8x16_t simd_add_dots_neon(uint8x16_t sums, uint8x16_t bytes, uint8x16_t weights) {
    const uint16x8_t x = (uint16x8_t)bytes;
    const int16x8_t w = (int16x8_t)weights;
    const int16x8_t even =
        vmulq_s16((int16x8_t)vandq_u16(x, vdupq_n_u16(255)), vshrq_n_s16(vshlq_n_s16(w, 8), 8));
    const int16x8_t odd = vmulq_s16((int16x8_t)vshrq_n_u16(x, 8), vshrq_n_s16(w, 8));
    return (uint8x16_t)vpadalq_s16(vpadalq_s16((int32x4_t)sums, even), odd);
}

/* A table look-up reaches one window of the row, and keeps `found` where an index is outside it. */
#ifdef __aarch64__
enum { SIMD_WINDOW_CHUNKS = 4 };

INLINE uint8x16_t simd_look_up_neon(uint8x16_t found, const uint8x16_t *chunks, uint8x16_t places) {
    const uint8x16x4_t window = {{chunks[0], chunks[1], chunks[2], chunks[3]}};
    return vqtbx4q_u8(found, window, places);
}

INLINE uint8x16_t simd_add_neighbours_neon(uint8x16_t a, uint8x16_t b) { return vpaddq_u8(a, b); }
#else
enum { SIMD_WINDOW_CHUNKS = 2 };

INLINE uint8x16_t simd_look_up_neon(uint8x16_t found, const uint8x16_t *chunks, uint8x16_t places) {
    const uint8x8x4_t window = {{vget_low_u8(chunks[0]), vget_high_u8(chunks[0]),
                                 vget_low_u8(chunks[1]), vget_high_u8(chunks[1])}};
    return vcombine_u8(vtbx4_u8(vget_low_u8(found), window, vget_low_u8(places)),
                       vtbx4_u8(vget_high_u8(found), window, vget_high_u8(places)));
}

INLINE uint8x16_t simd_add_neighbours_neon(uint8x16_t a, uint8x16_t b) {
    return vcombine_u8(vpadd_u8(vget_low_u8(a), vget_high_u8(a)),
                       vpadd_u8(vget_low_u8(b), vget_high_u8(b)));
}
#endif

#ifdef __aarch64__
/* In assembly, because older compilers offer the intrinsic only if the whole file may use it. */
#if defined(__ARM_FEATURE_DOTPROD)
#define SIMD_SDOT
#define SIMD_SDOT_TEXT "sdot %0.4s, %1.16b, %2.16b"
#elif defined(__clang__)
#define SIMD_SDOT __attribute__((target("dotprod")))
#define SIMD_SDOT_TEXT "sdot %0.4s, %1.16b, %2.16b"
#else
/* GNU as may want Armv8.2 for the name, and asking for that would drop whatever else -march gave.
 * So this is the instruction's encoding, with a symbol for each register's number. */
#define SIMD_SDOT
#define SIMD_SDOT_TEXT                                                                             \
    ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31" \
    "\n.set .Lsdot_v\\n, \\n\n.endr\n"                                                             \
    ".inst 0x4E809400 | .Lsdot_%0 | (.Lsdot_%1 << 5) | (.Lsdot_%2 << 16)"
#endif

SIMD_SDOT INLINE uint8x16_t simd_add_dots_sdot(uint8x16_t sums, uint8x16_t bytes,
                                               uint8x16_t weights) {
    __asm__(SIMD_SDOT_TEXT : "+w"(sums) : "w"(bytes), "w"(weights));
    return sums;
}
#endif

typedef int16_t simd_shorts_neon __attribute__((vector_size(16)));
typedef uint16_t simd_halves_neon __attribute__((vector_size(16)));
typedef uint32_t simd_words_neon __attribute__((vector_size(16)));

INLINE uint8x16_t simd_min_i16_neon(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vminq_s16((int16x8_t)a, (int16x8_t)b);
}

INLINE uint8x16_t simd_max_i16_neon(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vmaxq_s16((int16x8_t)a, (int16x8_t)b);
}

INLINE uint8x16_t simd_max_i32_neon(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vmaxq_s32((int32x4_t)a, (int32x4_t)b);
}

INLINE uint8x16_t simd_excess_u16_neon(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vqsubq_u16((uint16x8_t)a, (uint16x8_t)b);
}

INLINE uint8x16_t simd_scale_i16_neon(uint8x16_t a, uint8x16_t b) {
    return (uint8x16_t)vqrdmulhq_s16((int16x8_t)a, (int16x8_t)b);
}

INLINE uint8x16_t simd_abs_i16_neon(uint8x16_t a) { return (uint8x16_t)vabsq_s16((int16x8_t)a); }

INLINE uint8x16_t simd_swizzle_neon(uint8x16_t chunk, uint8x16_t indices) {
#ifdef __aarch64__
    return vqtbl1q_u8(chunk, indices);
#else
    const uint8x8x2_t table = {{vget_low_u8(chunk), vget_high_u8(chunk)}};
    return vcombine_u8(vtbl2_u8(table, vget_low_u8(indices)),
                       vtbl2_u8(table, vget_high_u8(indices)));
#endif
}

INLINE uint8x16_t simd_weigh_pairs_neon(uint8x16_t bytes, uint8x16_t weights) {
    const simd_halves_neon x = (simd_halves_neon)bytes, w = (simd_halves_neon)weights;
    return (uint8x16_t)((x & 255) * (w & 255) + (x >> 8) * (w >> 8));
}

INLINE void simd_store_low_bytes_neon(uint8_t *p, uint8x16_t a) {
    vst1_u8(p, vmovn_u16((uint16x8_t)a));
}

INLINE uint8x16_t simd_gather_u32_neon(const uint8_t *base, uint8x16_t offsets) {
    const simd_words_neon at = (simd_words_neon)offsets;
    const simd_words_neon words = {simd_load_u32(base + at[0]), simd_load_u32(base + at[1]),
                                   simd_load_u32(base + at[2]), simd_load_u32(base + at[3])};
    return (uint8x16_t)words;
}

INLINE void simd_store_products_neon(int32_t *p, uint8x16_t a, uint8x16_t b, uint8x16_t c) {
    const int16x8_t x = (int16x8_t)a, y = (int16x8_t)b, z = (int16x8_t)c;
    vst1q_s32(p, vmlsl_s16(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vget_low_s16(z),
                           vget_low_s16(z)));
    vst1q_s32(p + 4, vmlsl_s16(vmull_s16(vget_high_s16(x), vget_high_s16(y)), vget_high_s16(z),
                               vget_high_s16(z)));
}

INLINE uint8x16_t simd_load_i8_as_i16_neon(const uint8_t *p) {
    return (uint8x16_t)vmovl_s8((int8x8_t)vld1_u8(p));
}

INLINE uint8x16_t simd_add_products_i16_neon(uint8x16_t sums, uint8x16_t a, uint8x16_t b) {
    const int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;
    const int32x4_t low = vmlal_s16((int32x4_t)sums, vget_low_s16(x), vget_low_s16(y));
    return (uint8x16_t)vmlal_s16(low, vget_high_s16(x), vget_high_s16(y));
}

INLINE int32_t simd_total_i32_neon(uint8x16_t a) {
    return (int32_t)simd_sum_lanes_neon((uint32x4_t)a);
}

INLINE int32_t simd_least_i32_neon(uint8x16_t a, uint8x16_t b) {
    const int32x4_t lanes = vminq_s32((int32x4_t)a, (int32x4_t)b);
    const int32x2_t halves = vmin_s32(vget_low_s32(lanes), vget_high_s32(lanes));
    return vget_lane_s32(vpmin_s32(halves, halves), 0);
}

INLINE uint8x16_t simd_add_chosen_i8_neon(uint8x16_t sums, uint64_t bits, uint8x16_t bytes) {
    const uint8x16_t spread =
        vcombine_u8(vdup_n_u8((uint8_t)bits), vdup_n_u8((uint8_t)(bits >> 8)));
    const uint8x16_t is_one = vtstq_u8(spread, (uint8x16_t)vdupq_n_u64(0x8040201008040201));
    return (uint8x16_t)vpadalq_s8((int16x8_t)sums, (int8x16_t)vandq_u8(is_one, bytes));
}

#endif

#endif
