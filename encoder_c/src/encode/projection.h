/* The kinds of bit that rest on a sum over the features: linear, sine and RBF.
 *
 * Each kind adds its bits, at their places, to codes that the HALF stage or a zero fill began. */
#ifndef HALFHASH_ENCODE_PROJECTION_H
#define HALFHASH_ENCODE_PROJECTION_H

#include "encoder.h"

/* With int8 weights, rows of whole numbers within one of the two byte ranges are summed exactly.
 * 255 * 128 * 65535 < 2^31, so such a sum fits int32 at the feature limit. */
typedef enum { ENCODE_NOT_BYTES, ENCODE_UNSIGNED_BYTES, ENCODE_SIGNED_BYTES } encode_byte_form;

static inline float encode_value_at(const uint8_t *row, encode_type type, size_t i) {
    return type == ENCODE_F32   ? core_f32_at(row, i)
           : type == ENCODE_U8  ? (float)core_u8_at(row, i)
           : type == ENCODE_I16 ? (float)core_i16_at(row, i)
                                : (float)core_i8_at(row, i);
}

static inline float encode_bias_at(const encode_group *group, size_t i) {
    return group->is_integer ? (float)core_read_i32(group->bias + 4 * i)
                             : core_read_f32(group->bias + 4 * i);
}

static inline float encode_weight_at(const encode_group *group, size_t i) {
    return group->is_integer ? (float)core_i8_at(group->weights, i)
                             : core_read_f32(group->weights + 4 * i);
}

/* 2^f for f from -0.5 to 0.5, by Taylor's series, whose next term is below 2^-27. */
#define ENCODE_EXP2_NEAR_ZERO(f)                                                                   \
    (1.0f +                                                                                        \
     (f) * (0.693147181f +                                                                         \
            (f) * (0.240226507f +                                                                  \
                   (f) * (0.0555041087f +                                                          \
                          (f) * (0.00961812911f +                                                  \
                                 (f) * (0.00133335581f +                                           \
                                        (f) * (0.000154035304f + (f) * 0.0000152527338f)))))))
#define ENCODE_LOG2_E 1.44269504f
#define ENCODE_MAX_HALVINGS 125.0f /* Past this, 2^-y would be subnormal, and counts as 0. */

#endif
