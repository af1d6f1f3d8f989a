/* The three bytes beside a code, which make its row `mean + spread * length * factor * b W /
 * reach`.
 *
 * As a little-endian number, their low 10 bits are the factor in 256ths. The high 14 are the
 * length, as a float with 6 bits of exponent and 8 of fraction, from 2^-32 to nearly 2^32. */
#include "state.h"

#ifndef HALFHASH_HALF_ONLY

enum { DECODE_FACTOR_BITS = 10, DECODE_MAX_FACTOR = 1023, DECODE_FACTOR_ONE = 256 };
enum { DECODE_LENGTH_SHIFT = 15, DECODE_LENGTH_BIAS = (127 - 32) << 8 };

static void decode_write_norms(double length, double factor, uint8_t *norms) {
    const float clamped = (float)decode_clamp(length, 1 / 4294967296.0, 511 * 8388608.0);
    const uint32_t halves = core_u32_at((const uint8_t *)&clamped, 0) >> (DECODE_LENGTH_SHIFT - 1);
    const uint32_t word = ((halves + 1) / 2 - DECODE_LENGTH_BIAS) << DECODE_FACTOR_BITS |
                          (uint32_t)decode_round((float)decode_clamp(
                              factor * (int)DECODE_FACTOR_ONE, 0, DECODE_MAX_FACTOR));
    for (size_t i = 0; i < DECODE_NORM_BYTES; i++)
        norms[i] = (uint8_t)(word >> 8 * i);
}

static float decode_read_length(const uint8_t *norms) {
    const uint32_t field = (uint32_t)core_read_u16(norms + 1) >> (DECODE_FACTOR_BITS - 8);
    const uint32_t bits = (field + DECODE_LENGTH_BIAS) << DECODE_LENGTH_SHIFT;
    return core_f32_at((const uint8_t *)&bits, 0);
}

static int32_t decode_read_factor(const uint8_t *norms) {
    return (int32_t)(core_read_u16(norms) & DECODE_MAX_FACTOR);
}

/* |b W| / reach, and never 0. */
static double decode_code_length(const decode_decoder *decoder, const uint8_t *code) {
    const uint64_t energy = decoder->kernels.energy(&decoder->matrix, code);
    return decode_sqrt_u64(energy ? energy : 1) / decoder->reach;
}

HALFHASH_INTERNAL void halfhash_decode_norms(const decode_decoder *decoder, const uint8_t *code,
                                             uint8_t *norms) {
    const double length = decode_code_length(decoder, code);
    decode_write_norms(length, 1 / length, norms);
}

#endif
