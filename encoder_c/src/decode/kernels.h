/* The decoder's table of kernels, and the instruction sets that fill it. */
#ifndef HALFHASH_DECODE_KERNELS_H
#define HALFHASH_DECODE_KERNELS_H

#include "../core/bytes.h"
#include "../core/cpu.h"

/* Slowest first. SET(name, needs) registers name.c, for a CPU with those features. */
#if defined(CORE_X86)
#define DECODE_INSTRUCTION_SETS(SET)                                                               \
    SET(avx2, HALFHASH_CPU_AVX2) SET(avx512, HALFHASH_CPU_AVX2 | HALFHASH_CPU_AVX512)
#elif defined(CORE_NEON)
#define DECODE_INSTRUCTION_SETS(SET) SET(neon, HALFHASH_CPU_NEON)
#elif defined(CORE_WASM)
#define DECODE_INSTRUCTION_SETS(SET) SET(wasm, HALFHASH_CPU_WASM_SIMD)
#else
#define DECODE_INSTRUCTION_SETS(SET)
#endif

/* Arrays with an entry for each bit are padded to a multiple of this. */
enum { DECODE_BIT_STEP = 64 };

/* How many vectors of features a kernel sums at once. */
enum { DECODE_WIDTH = 4 };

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

/* Changes of some bits: for each, its couplings to every bit, and its share of them in 2^-15. */
enum { DECODE_MOVES = 4 };
typedef struct {
    const int16_t *couplings[DECODE_MOVES];
    int16_t shares[DECODE_MOVES];
} decode_moves;

typedef struct {
    /* floats = floats * scale / divisor - mean, where the mean is as in the blob. */
    void (*centre)(float *floats, size_t count, float scale, float divisor, const uint8_t *mean);

    /* The bits of the largest magnitude. */
    int32_t (*largest)(const float *floats, size_t count);

    /* values = decode_round(floats * scale), each within 2^14. Returns their sum of squares. */
    uint64_t (*round)(const float *floats, size_t count, float scale, int16_t *values);

    /* sums = W values. The caller keeps them within int32. */
    void (*project)(const decode_matrix *, const int16_t *values, int32_t *sums);

    /* The squared length of b W, where b is the code as -1 and 1. */
    uint64_t (*energy)(const decode_matrix *, const uint8_t *code);

    /* Adds each move's couplings times its share, rounded, to the fields, which wrap. */
    void (*move)(const decode_search *, const decode_moves *);

    /* Makes one move, and returns the least of max(sign * field, floor) * 2^16 + bit. The product
     * of sign and field wraps. */
    int32_t (*flip)(const decode_search *, const int16_t *couplings, int16_t share);

    /* sums[i] is the sum of the weights of the ones in code rows[i]. */
    void (*weigh)(const int8_t *weights, const uint8_t *codes, size_t n_bytes, const uint32_t *rows,
                  size_t count, int32_t *sums);
} decode_kernels;

/* To the nearest whole number, and halves away from zero. |value| must be below 2^30. */
static inline int32_t decode_round(float value) {
    const int32_t halves = (int32_t)(value * 2);
    return halves - halves / 2;
}

static inline int16_t decode_wrap(int32_t value) {
    return (int16_t)((int32_t)(((uint32_t)value + 0x8000) & 0xFFFF) - 0x8000);
}

static inline int32_t decode_sign_at(const uint8_t *code, size_t bit) {
    return (code[bit / 8] >> bit % 8 & 1) * 2 - 1;
}

#endif
