/* The encoder's table of kernels, and the instruction sets that fill it. */
#ifndef HALFHASH_ENCODE_KERNELS_H
#define HALFHASH_ENCODE_KERNELS_H

#include "../../include/halfhash_memory.h"
#include "../core/base.h"
#include "../core/cpu.h"

/* Slowest first. SET(name, needs) registers name.c, for a CPU with those features. */
#if defined(CORE_X86)
#define ENCODE_INSTRUCTION_SETS(SET)                                                               \
    SET(avx2, HALFHASH_CPU_AVX2) SET(avx512, HALFHASH_CPU_AVX2 | HALFHASH_CPU_AVX512)
#elif defined(CORE_NEON)
#define ENCODE_INSTRUCTION_SETS(SET) SET(neon, HALFHASH_CPU_NEON)
#elif defined(CORE_HELIUM)
#define ENCODE_INSTRUCTION_SETS(SET) SET(helium, HALFHASH_CPU_HELIUM)
#elif defined(CORE_WASM)
#define ENCODE_INSTRUCTION_SETS(SET) SET(wasm, HALFHASH_CPU_WASM_SIMD)
#endif

#ifdef ENCODE_INSTRUCTION_SETS
#define ENCODE_VECTORS
#else
#define ENCODE_INSTRUCTION_SETS(SET)
#endif

/* Only these have kernels that narrow floats and project, and the stack that those need. */
#if defined(CORE_X86) || defined(CORE_NEON)
#define ENCODE_FLOAT_KERNELS
#endif

/* A tile of columns is kept on the stack, and must fit the L1 cache. */
#define ENCODE_TILE_BYTES 32768

typedef enum { ENCODE_U8, ENCODE_I8, ENCODE_I16, ENCODE_F32 } encode_type;

/* One request to encode. */
typedef struct {
    const uint8_t *rows;
    size_t n_rows;
    size_t stride;
    encode_type type;
    uint8_t *codes;
} encode_batch;

/* Sums each float row's inputs with a panel's weights, into `sums`, which holds a panel's width
 * for each row. The sums start from `bias`, or continue from `sums` if `bias` is NULL. */
typedef void encode_accumulator(const encode_batch *block, size_t n_inputs, const float *weights,
                                const float *bias, float *sums);

/* The vector kernels in use. Each instruction set fills in those it has, and the portable code
 * does the work of any that stay NULL. */
typedef struct {
    const char *instruction_set;

    /* HALF on byte rows of min_shuffled to HALFHASH_MAX_SHUFFLED features, one row at a time. */
    void (*half_shuffle)(const halfhash_encoder *, const encode_batch *);
    void (*prepare_shuffles)(const halfhash_encoder *, uint8_t *table);
    size_t min_shuffled;
    size_t shuffle_window; /* For each this many features, the table takes 2 bytes a bit. */
    bool shuffles_beat_columns;

    /* HALF on a batch that fills a vector with one feature. False if a float is not finite. */
    bool (*half_columns)(const halfhash_encoder *, const encode_batch *);
    size_t column_bytes;

    bool (*all_finite)(const uint8_t *floats, size_t count);

    /* Copies float rows to bytes, `step` apart, up to the first row that is not whole numbers from
     * 0 to 255. Returns how many it copied. */
    size_t (*narrow)(const encode_batch *batch, size_t n_features, uint8_t *bytes, size_t step);

    /* Float projections, if panel_bits is not 0: see panels.c. */
    size_t panel_bits;
    encode_accumulator *add_products, *add_squared_gaps;
    void (*widen)(const uint8_t *values, encode_type type, size_t count, float *floats);
    void (*signs)(const float *sums, size_t n_rows, uint64_t *positive, uint64_t *negative);
    void (*sin_pi)(float *sums, size_t count); /* to a number with the sign of sin(pi t) */
    void (*rbf)(const float *distances, float rate, float *activations); /* 2^(-rate d) */

    /* Exact projections, likewise: see byte_panels.c. */
    size_t dot_bits;
    bool dot_is_signed;
    void (*dot)(const encode_batch *block, size_t n_words, const int32_t *weights,
                const int32_t *thresholds, uint64_t *above);
    /* Set if `dot` takes int16 values. It makes two words of those from each word of bytes. */
    void (*widen_words)(const uint8_t *bytes, size_t n_words, uint32_t *wide);
} encode_kernels;

#endif
