/* Upper bounds on halfhash_encoder_size as constant expressions, for a static buffer.
 *
 * Add HALFHASH_MEMORY_BASE, a term for each kind of bit in the model, and HALFHASH_MEMORY_MIXED if
 * there are several kinds. `n_bits` is always the length of the whole code. The sum holds for every
 * CPU that the build can run on. Only the macros named HALFHASH_MEMORY_... are public. */
#ifndef HALFHASH_MEMORY_BOUNDS_H
#define HALFHASH_MEMORY_BOUNDS_H

/* The base is the encoder's own structure, and the room to align it and its tables. `half_only` may
 * be 1 if the runtime is built with HALFHASH_HALF_ONLY. Only vector kernels have tables. */
#if !defined(HALFHASH_PORTABLE) && (defined(__x86_64__) || defined(__ARM_NEON))
#define HALFHASH_MEMORY_BASE(half_only) 2048
#define HALFHASH_IF_HALF_TABLES(size) (size)
#define HALFHASH_IF_PANELS(size) (size)
#elif !defined(HALFHASH_PORTABLE) &&                                                               \
    ((defined(__ARM_FEATURE_MVE) && __ARM_FEATURE_MVE) || defined(__wasm_simd128__))
#define HALFHASH_MEMORY_BASE(half_only) 1024
#define HALFHASH_IF_HALF_TABLES(size) (size)
#define HALFHASH_IF_PANELS(size) 0
#else
#define HALFHASH_MEMORY_BASE(half_only) ((half_only) ? 128 : 512)
#define HALFHASH_IF_HALF_TABLES(size) 0
#define HALFHASH_IF_PANELS(size) 0
#endif

/* The runtime lays out its tables by these. */
#define HALFHASH_HALF_PADDING 128   /* HALF tables hold a multiple of this many bits. */
#define HALFHASH_MAX_SHUFFLED 256   /* features, since a shuffle's index is one byte */
#define HALFHASH_MAX_PANEL_WIDTH 64 /* Projections take this many bits at once, or a divisor. */
#define HALFHASH_ROUND_UP(n, step) (((n) + (step) - 1) / (step) * (step))

#define HALFHASH_MEMORY_MIXED(n_bits) (4 * (n_bits))

/* Each side of a test has a 2-byte column offset, and a shuffle index for every 16 features. */
#define HALFHASH_MEMORY_HALF(n_features, n_bits)                                                   \
    HALFHASH_IF_HALF_TABLES(                                                                       \
        2 * HALFHASH_ROUND_UP(n_bits, HALFHASH_HALF_PADDING) *                                     \
        (2 + ((n_features) <= HALFHASH_MAX_SHUFFLED ? ((n_features) + 15) / 16 : 0)))

/* Each bit has a bias and its weights, as floats. */
#define HALFHASH_MEMORY_LINEAR(n_features, n_bits)                                                 \
    HALFHASH_IF_PANELS(4 * HALFHASH_ROUND_UP(n_bits, HALFHASH_MAX_PANEL_WIDTH) * ((n_features) + 1))

/* int8 weights are kept as floats, and again after two thresholds, four or two to a word. */
#define HALFHASH_MEMORY_INT8(n_features, n_bits)                                                   \
    (HALFHASH_MEMORY_LINEAR(n_features, n_bits) +                                                  \
     HALFHASH_MEMORY_LINEAR(((n_features) + 3) / 4 * 2 + 1, n_bits))

#define HALFHASH_MEMORY_SINE(n_features, n_bits, n_factors)                                        \
    ((n_factors) * HALFHASH_MEMORY_LINEAR(n_features, n_bits))

#define HALFHASH_MEMORY_RBF(n_features, n_bits, n_anchors)                                         \
    (HALFHASH_MEMORY_LINEAR(n_features, n_anchors) + HALFHASH_MEMORY_LINEAR(n_anchors, n_bits))

#endif
