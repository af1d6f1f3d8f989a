/* The float kernels of panels.c. See simd/common.h for how this file is used.
 *
 * It needs FLOATS (the register type), ENCODE_PANEL_VECTORS and ENCODE_TILE_ROWS, whose product is
 * the number of sums held in registers, and these primitives besides load and splat_u32:
 *   multiply_add(a, b, sum)
 *   load_integers(p, type)    a vector's worth of values, as int32
 *   lanes_above_zero(floats)  one bit a lane */

#define WIDTH (sizeof(FLOATS) / 4)

TARGET INLINE FLOATS ISA(encode_load_floats)(const float *p) { return (FLOATS)ISA(simd_load)(p); }
TARGET INLINE void ISA(encode_store_floats)(float *p, FLOATS v) {
    __builtin_memcpy(p, &v, sizeof v);
}

TARGET INLINE void ISA(encode_sum_tile)(const uint8_t *rows, size_t stride, size_t n_rows,
                                        size_t n_inputs, const float *weights, const float *bias,
                                        float *sums, bool gaps) {
    FLOATS tile[ENCODE_TILE_ROWS][ENCODE_PANEL_VECTORS];
    UNROLL for (size_t r = 0; r < n_rows; r++) {
        const float *start = bias ? bias : sums + r * ENCODE_PANEL_VECTORS * WIDTH;
        UNROLL for (size_t v = 0; v < ENCODE_PANEL_VECTORS; v++) {
            tile[r][v] = ISA(encode_load_floats)(start + v * WIDTH);
        }
    }
    for (size_t i = 0; i < n_inputs; i++, weights += ENCODE_PANEL_VECTORS * WIDTH) {
        FLOATS w[ENCODE_PANEL_VECTORS];
        UNROLL for (size_t v = 0; v < ENCODE_PANEL_VECTORS; v++) {
            w[v] = ISA(encode_load_floats)(weights + v * WIDTH);
        }
        UNROLL for (size_t r = 0; r < n_rows; r++) {
            const FLOATS x = (FLOATS)ISA(simd_splat_u32)(core_u32_at(rows + r * stride, i));
            UNROLL for (size_t v = 0; v < ENCODE_PANEL_VECTORS; v++) {
                tile[r][v] = gaps ? ISA(simd_multiply_add)(x - w[v], x - w[v], tile[r][v])
                                  : ISA(simd_multiply_add)(x, w[v], tile[r][v]);
            }
        }
    }
    UNROLL for (size_t r = 0; r < n_rows; r++) {
        UNROLL for (size_t v = 0; v < ENCODE_PANEL_VECTORS; v++) {
            ISA(encode_store_floats)(sums + (r * ENCODE_PANEL_VECTORS + v) * WIDTH, tile[r][v]);
        }
    }
}

TARGET INLINE void ISA(encode_sum_rows)(const encode_batch *block, size_t n_inputs,
                                        const float *weights, const float *bias, float *sums,
                                        bool gaps) {
    const size_t n_rows = block->n_rows, stride = block->stride,
                 step = ENCODE_PANEL_VECTORS * WIDTH;
    size_t r = 0;
    for (; r + ENCODE_TILE_ROWS <= n_rows; r += ENCODE_TILE_ROWS)
        ISA(encode_sum_tile)(block->rows + r * stride, stride, ENCODE_TILE_ROWS, n_inputs, weights,
                             bias, sums + r * step, gaps);
    for (; r < n_rows; r++)
        ISA(encode_sum_tile)(block->rows + r * stride, stride, 1, n_inputs, weights, bias,
                             sums + r * step, gaps);
}

TARGET static void ISA(encode_add_products)(const encode_batch *block, size_t n_inputs,
                                            const float *weights, const float *bias, float *sums) {
    ISA(encode_sum_rows)(block, n_inputs, weights, bias, sums, false);
}

TARGET static void ISA(encode_add_squared_gaps)(const encode_batch *block, size_t n_inputs,
                                                const float *anchors, const float *bias,
                                                float *sums) {
    ISA(encode_sum_rows)(block, n_inputs, anchors, bias, sums, true);
}

TARGET static void ISA(encode_widen)(const uint8_t *values, encode_type type, size_t count,
                                     float *floats) {
    size_t i = 0;
    for (; i + WIDTH <= count; i += WIDTH) {
        const ISA(simd_integers) whole = (ISA(simd_integers))ISA(encode_load_integers)(
            values + i * encode_type_size(type), type);
        ISA(encode_store_floats)(floats + i, __builtin_convertvector(whole, FLOATS));
    }
    for (; i < count; i++)
        floats[i] = encode_value_at(values, type, i);
}

TARGET static void ISA(encode_signs)(const float *sums, size_t n_rows, uint64_t *positive,
                                     uint64_t *negative) {
    for (size_t r = 0; r < n_rows; r++) {
        uint64_t above = 0, below = 0;
        UNROLL for (size_t v = 0; v < ENCODE_PANEL_VECTORS; v++, sums += WIDTH) {
            above |= (uint64_t)ISA(simd_lanes_above_zero)(ISA(encode_load_floats)(sums))
                     << v * WIDTH;
            below |= (uint64_t)ISA(simd_lanes_above_zero)(-ISA(encode_load_floats)(sums))
                     << v * WIDTH;
        }
        positive[r] = above;
        negative[r] = below;
    }
}

/* Keeps the lanes of `value` where `keep` is all ones, and zeroes the rest. */
TARGET INLINE FLOATS ISA(encode_where)(ISA(simd_integers) keep, FLOATS value) {
    return (FLOATS)(keep & (ISA(simd_integers))value);
}

TARGET INLINE FLOATS ISA(encode_magnitude)(FLOATS value) {
    return (FLOATS)((ISA(simd_integers))value & INT32_MAX);
}

/* With f the fraction of t / 2, f (0.5 - |f|) has the sign of sin(pi t). A float of 2^24 or more is
 * whole, and so gives 0, as NaN does. */
TARGET static void ISA(encode_sin_pi)(float *sums, size_t count) {
    for (size_t i = 0; i < count; i += WIDTH) {
        const FLOATS t = ISA(encode_load_floats)(sums + i);
        const FLOATS turns = ISA(encode_where)(
            (ISA(simd_integers))(ISA(encode_magnitude)(t) < 16777216.0f), t * 0.5f);
        const FLOATS f = turns - __builtin_convertvector(
                                     __builtin_convertvector(turns, ISA(simd_integers)), FLOATS);
        ISA(encode_store_floats)(sums + i, f * (0.5f - ISA(encode_magnitude)(f)));
    }
}

TARGET static void ISA(encode_rbf)(const float *distances, float rate, float *activations) {
    for (size_t i = 0; i < ENCODE_PANEL_VECTORS * WIDTH; i += WIDTH) {
        const FLOATS y = ISA(encode_load_floats)(distances + i) * rate;
        const ISA(simd_integers) is_near = (ISA(simd_integers))(y <= ENCODE_MAX_HALVINGS),
                                 is_far = (ISA(simd_integers))(y > ENCODE_MAX_HALVINGS);
        const ISA(simd_integers) halvings =
            __builtin_convertvector(ISA(encode_where)(is_near, y) + 0.5f, ISA(simd_integers));
        const FLOATS f = __builtin_convertvector(halvings, FLOATS) - y; /* NaN stays NaN. */
        const FLOATS power = ENCODE_EXP2_NEAR_ZERO(f) * (FLOATS)((127 - halvings) << 23);
        ISA(encode_store_floats)(activations + i, ISA(encode_where)(~is_far, power));
    }
}

static void ISA(encode_use_panels)(encode_kernels *kernels) {
    kernels->panel_bits = ENCODE_PANEL_VECTORS * WIDTH;
    kernels->add_products = ISA(encode_add_products);
    kernels->add_squared_gaps = ISA(encode_add_squared_gaps);
    kernels->widen = ISA(encode_widen);
    kernels->signs = ISA(encode_signs);
    kernels->sin_pi = ISA(encode_sin_pi);
    kernels->rbf = ISA(encode_rbf);
}

#undef WIDTH
#undef FLOATS
#undef ENCODE_PANEL_VECTORS
#undef ENCODE_TILE_ROWS
