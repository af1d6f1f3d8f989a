/* The decoder's table of kernels, and the instruction sets that fill it. All work in integers. */
#ifndef HALFHASH_DECODE_KERNELS_H
#define HALFHASH_DECODE_KERNELS_H

#include "../core/bytes.h"
#include "../core/cpu.h"

#define DECODE_INSTRUCTION_SETS(SET)

/* Arrays with an entry for each bit are padded to a multiple of this. */
enum { DECODE_BIT_STEP = 64 };

/* The decoder's int8 weights W, with a row for each bit. They lie in the blob. */
typedef struct {
    const uint8_t *weights;
    size_t n_bits, n_features;
} decode_matrix;

/* A search for a row's code. Each array has `count` entries, which includes the padding. */
typedef struct {
    int16_t *fields; /* Each bit's weights, times what the other bits leave of the row. */
    int16_t *signs;
    int16_t *floors; /* INT16_MAX for a bit that may not flip now, or else INT16_MIN. */
    size_t count;
} decode_search;

typedef struct {
    /* sums = W values. The caller keeps them within int32. */
    void (*project)(const decode_matrix *, const int16_t *values, int32_t *sums);

    /* The squared length of b W, where b is the code as -1 and 1. */
    uint64_t (*energy)(const decode_matrix *, const uint8_t *code);

    /* Adds couplings * share / 2^15, rounded, to the fields, which wrap. */
    void (*couple)(const decode_search *, const int16_t *couplings, int16_t share);

    /* The least of max(sign * field, floor) * 2^16 + bit. The product of sign and field wraps. */
    int32_t (*cheapest)(const decode_search *);

    /* sums[i] is the sum of the weights of the ones in code rows[i]. */
    void (*weigh)(const int8_t *weights, const uint8_t *codes, size_t n_bytes, const uint32_t *rows,
                  size_t count, int32_t *sums);
} decode_kernels;

static inline int16_t decode_wrap(int32_t value) {
    return (int16_t)((int32_t)(((uint32_t)value + 0x8000) & 0xFFFF) - 0x8000);
}

static inline int32_t decode_sign_at(const uint8_t *code, size_t bit) {
    return (code[bit / 8] >> bit % 8 & 1) * 2 - 1;
}

#endif
