/* Exact projections of byte rows by int8 weights, on Cortex-M. The weights stay in the blob, and
 * four bits share each load of the row. */
#include "../simd/helium.h"
#include "projection.h"

#if !defined(HALFHASH_HALF_ONLY) && (defined(CORE_HELIUM) || defined(CORE_ARM_DSP))
#define ENCODE_BYTE_ROWS

/* Each version gives four bits in a row. A sum fits int32, but not with its bias. */
#ifdef CORE_HELIUM
INLINE unsigned encode_nibble(const uint8_t *weights, const uint8_t *bias, size_t n_features,
                              const uint8_t *row, bool is_signed) {
    int32_t sums[4] = {0, 0, 0, 0};
    /* Both factors must be signed, so for an unsigned x this adds (127 - x) w and -127 w. */
    for (int32_t left = (int32_t)n_features; left > 0; left -= 16, row += 16, weights += 16) {
        const mve_pred16_t used = vctp8q((uint32_t)left);
        const int8x16_t x = (int8x16_t)(vld1q_z_u8(row, used) ^ vdupq_n_u8(is_signed ? 0 : 127));
        UNROLL for (size_t k = 0; k < 4; k++) {
            const int8x16_t w = (int8x16_t)vld1q_z_u8(weights + k * n_features, used);
            sums[k] = vmladavaq_p_s8(sums[k], x, w, used);
            if (!is_signed)
                sums[k] = vmladavaq_p_s8(sums[k], vdupq_n_s8(-127), w, used);
        }
    }
    const int32x4_t found = {sums[0], sums[1], sums[2], sums[3]};
    const uint32x4_t places = {1, 2, 4, 8};
    return vaddvq_p_u32(places, vcmpgtq_s32((int32x4_t)vld1q_u8(bias), is_signed ? -found : found));
}
#else
/* A word's even and its odd bytes, each as two int16 values. Older compilers lack the intrinsics.
 */
INLINE void encode_split_bytes(uint32_t word, bool is_signed, uint32_t *even, uint32_t *odd) {
    if (is_signed)
        __asm__("sxtb16 %0, %2\n\tsxtb16 %1, %2, ror #8" : "=&r"(*even), "=r"(*odd) : "r"(word));
    else
        __asm__("uxtb16 %0, %2\n\tuxtb16 %1, %2, ror #8" : "=&r"(*even), "=r"(*odd) : "r"(word));
}

INLINE unsigned encode_nibble(const uint8_t *weights, const uint8_t *bias, size_t n_features,
                              const uint8_t *row, bool is_signed) {
    int32_t sums[4] = {0, 0, 0, 0};
    for (const uint8_t *end = row + n_features / 4 * 4; row != end; row += 4, weights += 4) {
        uint32_t x[2], w[2];
        encode_split_bytes(simd_load_u32(row), is_signed, &x[0], &x[1]);
        UNROLL for (size_t k = 0; k < 4; k++) {
            encode_split_bytes(simd_load_u32(weights + k * n_features), true, &w[0], &w[1]);
            UNROLL for (size_t i = 0; i < 2; i++) {
                __asm__("smlad %0, %1, %2, %0" : "+r"(sums[k]) : "r"(x[i]), "r"(w[i]) : "cc");
            }
        }
    }
    unsigned nibble = 0;
    UNROLL for (size_t k = 0; k < 4; k++) {
        for (size_t i = 0; i < n_features % 4; i++)
            sums[k] += core_i8_at(weights, k * n_features + i) *
                       (is_signed ? core_i8_at(row, i) : core_u8_at(row, i));
        nibble |= (unsigned)(core_read_i32(bias + 4 * k) > -sums[k]) << k;
    }
    return nibble;
}
#endif

INLINE void encode_byte_row(const encode_group *group, size_t n_features, const uint8_t *row,
                            bool is_signed, uint8_t *code) {
    const uint8_t *weights = group->weights, *bias = group->bias;
    const size_t count = group->count;
    size_t bit = 0;
    for (; bit + 4 <= count; bit += 4, weights += 4 * n_features, bias += 16) {
        __asm__("" : "+r"(weights)); /* or Clang keeps a pointer for each bit, and spills them */
        code[bit / 8] |=
            (uint8_t)(encode_nibble(weights, bias, n_features, row, is_signed) << bit % 8);
    }
    for (; bit < count; bit++)
        code[bit / 8] |= (uint8_t)(encode_exact_bit(group, bit, row,
                                                    is_signed ? ENCODE_I8 : ENCODE_U8, n_features)
                                   << bit % 8);
}

/* False if the batch is not of this kind, and is left to the portable loop. */
CORE_NOINLINE static bool encode_byte_rows(const halfhash_encoder *encoder,
                                           const encode_group *group, const encode_batch *batch) {
#ifdef CORE_HELIUM
    if (!encoder->kernels.half_shuffle) /* The caller's mask leaves Helium out. */
        return false;
#endif
    if (!group->is_integer || encoder->model.order || encode_type_size(batch->type) > 1)
        return false;
    for (size_t i = 0; i < batch->n_rows; i++) {
        const uint8_t *row = batch->rows + i * batch->stride;
        uint8_t *code = batch->codes + i * encoder->n_bytes;
        if (batch->type == ENCODE_I8)
            encode_byte_row(group, encoder->n_features, row, true, code);
        else
            encode_byte_row(group, encoder->n_features, row, false, code);
    }
    return true;
}

#endif
