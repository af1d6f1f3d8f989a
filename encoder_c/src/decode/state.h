/* A prepared decoder, its working memory, and the arithmetic that this module's files share.
 *
 * Results are the same on every CPU. Long sums are in integers, and no inexact product of floats
 * feeds a sum, since some compilers would fuse the two. That is why some steps divide. */
#ifndef HALFHASH_DECODE_STATE_H
#define HALFHASH_DECODE_STATE_H

#include "decoder.h"
#include "kernels.h"

struct decode_decoder {
    decode_kernels kernels;
    decode_matrix matrix;
    size_t n_bytes, n_padded;
    const uint8_t *mean;
    double radius, spread, reach; /* as in docs/reference/formats.md */
    bool cosine;
    int value_bits; /* A row is rounded to whole numbers within 2^value_bits of zero. */

    /* Only for refining: 2 W W' times gram_scale, as its diagonal and the rest. */
    const int16_t *diagonal, *couplings;
    double gram_scale;
};

/* What scoring needs of a query. The query's weights follow it in the working memory. */
typedef struct {
    double squared_length; /* in spreads */
    float divisor;         /* turns a sum of weights into twice a length in spreads */
    int32_t total;         /* of the weights */
} decode_query;

typedef struct {
    decode_query *query;
    int8_t *weights;
    float *floats; /* These two hold a row, or one number for each bit. */
    int16_t *values;
    int32_t *sums;
    uint8_t *code;
    decode_search search;
} decode_work;

static inline double decode_clamp(double value, double low, double high) {
    return value < low ? low : value > high ? high : value;
}

/* Heron's method, from a start within 7% that halves the exponent. Four steps reach 2^-53. */
static inline double decode_sqrt(double square) {
    if (square <= 0)
        return 0;
    const uint64_t bits = core_u64_at((const uint8_t *)&square, 0) / 2 + (UINT64_C(1023) << 51);
    double root = 0;
    core_copy_bytes(&root, &bits, core_min_size(sizeof root, sizeof bits));
    for (int step = 0; step < 4; step++)
        root = (root + square / root) / 2;
    return root;
}

/* In halves, because 32-bit Arm converts a whole uint64 only through a library call. */
static inline double decode_sqrt_u64(uint64_t square) {
    return decode_sqrt((uint32_t)(square >> 32) * 4294967296.0 + (uint32_t)square);
}

#endif
