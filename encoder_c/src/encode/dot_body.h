/* The kernel of byte_panels.c. See simd/common.h for how this file is used. An instruction set
 * includes it once for each way that it has to multiply bytes.
 *
 * It needs DOT(name) and ENCODE_DOT_TARGET for that way, ENCODE_DOT_VECTORS and ENCODE_DOT_ROWS,
 * whose product is the number of sums held in registers, and besides splat, splat_u32, load and
 * lanes_below: DOT(add_dots)(sums, bytes, weights)   adds a word's products to each int32 lane */

#define WIDTH (sizeof(VECTOR) / 4)

ENCODE_DOT_TARGET INLINE void DOT(encode_dot_tile)(const uint8_t *rows, size_t stride,
                                                   size_t n_rows, size_t n_words,
                                                   const int32_t *weights,
                                                   const int32_t *thresholds, uint64_t *above) {
    /* Typed as the instructions see them, or GCC keeps a second copy of each and spills. */
    ISA(simd_integers) tile[ENCODE_DOT_ROWS][ENCODE_DOT_VECTORS];
    UNROLL for (size_t r = 0; r < n_rows; r++) {
        UNROLL for (size_t v = 0; v < ENCODE_DOT_VECTORS; v++) {
            tile[r][v] = (ISA(simd_integers))ISA(simd_splat)(0);
        }
    }
    for (size_t i = 0; i < n_words; i++, weights += ENCODE_DOT_VECTORS * WIDTH) {
        VECTOR w[ENCODE_DOT_VECTORS];
        UNROLL for (size_t v = 0; v < ENCODE_DOT_VECTORS; v++) {
            w[v] = ISA(simd_load)(weights + v * WIDTH);
        }
        UNROLL for (size_t r = 0; r < n_rows; r++) {
            const VECTOR x = ISA(simd_splat_u32)(core_u32_at(rows + r * stride, i));
            UNROLL for (size_t v = 0; v < ENCODE_DOT_VECTORS; v++) {
                tile[r][v] = (ISA(simd_integers))DOT(simd_add_dots)((VECTOR)tile[r][v], x, w[v]);
            }
        }
    }
    UNROLL for (size_t r = 0; r < n_rows; r++) {
        uint64_t bits = 0;
        UNROLL for (size_t v = 0; v < ENCODE_DOT_VECTORS; v++) {
            bits |= (uint64_t)ISA(simd_lanes_below)(ISA(simd_load)(thresholds + v * WIDTH),
                                                    (VECTOR)tile[r][v])
                    << v * WIDTH;
        }
        above[r] = bits;
    }
}

ENCODE_DOT_TARGET static void DOT(encode_dot)(const encode_batch *block, size_t n_words,
                                              const int32_t *weights, const int32_t *thresholds,
                                              uint64_t *above) {
    const size_t n_rows = block->n_rows, stride = block->stride;
    size_t r = 0;
    for (; r + ENCODE_DOT_ROWS <= n_rows; r += ENCODE_DOT_ROWS)
        DOT(encode_dot_tile)(block->rows + r * stride, stride, ENCODE_DOT_ROWS, n_words, weights,
                             thresholds, above + r);
    for (; r < n_rows; r++)
        DOT(encode_dot_tile)(block->rows + r * stride, stride, 1, n_words, weights, thresholds,
                             above + r);
}

static void DOT(encode_use_dot)(encode_kernels *kernels, bool is_signed) {
    kernels->dot = DOT(encode_dot);
    kernels->dot_bits = ENCODE_DOT_VECTORS * WIDTH;
    kernels->dot_is_signed = is_signed;
    kernels->widen_words = NULL;
}

#undef WIDTH
#undef DOT
#undef ENCODE_DOT_TARGET
#undef ENCODE_DOT_VECTORS
#undef ENCODE_DOT_ROWS
