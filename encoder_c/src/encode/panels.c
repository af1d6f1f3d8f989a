/* Float projections on the vector kernels.
 *
 * A panel holds the biases, and then for each input the weights, of panel_bits neighbouring bits of
 * the code. Bits of other kinds have zeros there, and so stay 0. Vectors run across bits, so every
 * sum is taken in the order of its inputs, whatever the batch. */
#include "vector.h"

#if defined(ENCODE_FLOAT_KERNELS) && !defined(HALFHASH_HALF_ONLY)

enum {
    ENCODE_BLOCK_ROWS = 24,
    ENCODE_CHUNK_FEATURES = 128,
    ENCODE_RBF_ROWS = 6,
    ENCODE_CHUNK_ANCHORS = 1024
};

static float *encode_take_zeros(core_arena *memory, size_t count) {
    float *table = (float *)core_arena_take(memory, count * sizeof *table);
    for (size_t i = 0; table && i < count; i++)
        table[i] = 0;
    return table;
}

static void encode_prepare_panels(const halfhash_encoder *encoder, encode_group *group,
                                  core_arena *memory) {
    const size_t width = encoder->kernels.panel_bits, n_features = encoder->n_features;
    const size_t n_inputs = group->n_anchors ? group->n_anchors : n_features;
    const uint64_t n_floats =
        (uint64_t)core_round_up(encoder->n_bits, width) * group->n_factors * (n_inputs + 1);
    /* The zeros can make a table far larger than its blob. Then the portable code runs. */
    if (n_floats > ENCODE_MAX_TABLE_BYTES / sizeof(float))
        return;
    float *panels = encode_take_zeros(memory, (size_t)n_floats);
    float *anchors =
        encode_take_zeros(memory, core_round_up(group->n_anchors, width) * (n_features + 1));
    if (!panels)
        return;

    for (size_t k = 0, bit = 0; k < group->count; k++, bit++) {
        bit = encode_next_bit_of(encoder, group->kind, bit);
        for (size_t factor = 0; factor < group->n_factors; factor++) {
            const size_t panel = bit / width * group->n_factors + factor;
            const size_t term = k * group->n_factors + factor;
            float *column = panels + panel * (n_inputs + 1) * width + bit % width;
            column[0] = encode_bias_at(group, term);
            for (size_t i = 0; i < n_inputs; i++)
                column[(i + 1) * width] = encode_weight_at(group, term * n_inputs + i);
        }
    }
    for (size_t a = 0; a < group->n_anchors; a++) {
        float *column = anchors + a / width * (n_features + 1) * width + a % width;
        for (size_t i = 0; i < n_features; i++)
            column[(i + 1) * width] = core_read_f32(group->anchors + 4 * (a * n_features + i));
    }
    group->panels = panels;
    group->anchor_panels = anchors;
}

/* Runs `accumulate` over all the features of up to ENCODE_BLOCK_ROWS rows, which may be of any
 * type. */
static void encode_sum_panel(const halfhash_encoder *encoder, encode_accumulator *accumulate,
                             const encode_batch *block, const float *panel, float *sums) {
    const size_t width = encoder->kernels.panel_bits, n_features = encoder->n_features;
    if (block->type == ENCODE_F32) {
        accumulate(block, n_features, panel + width, panel, sums);
        return;
    }
    float floats[ENCODE_BLOCK_ROWS][ENCODE_CHUNK_FEATURES] CORE_ALIGNED;
    const encode_batch chunk = {(const uint8_t *)floats, block->n_rows, sizeof *floats, ENCODE_F32,
                                NULL};
    for (size_t first = 0; first < n_features; first += ENCODE_CHUNK_FEATURES) {
        const size_t count = core_min_size(ENCODE_CHUNK_FEATURES, n_features - first);
        const uint8_t *values = block->rows + first * encode_type_size(block->type);
        for (size_t i = 0; i < block->n_rows; i++)
            encoder->kernels.widen(values + i * block->stride, block->type, count, floats[i]);
        accumulate(&chunk, count, panel + (first + 1) * width, first ? NULL : panel, sums);
    }
}

static void encode_linear_or_sine_block(const halfhash_encoder *encoder, const encode_group *group,
                                        const encode_batch *block) {
    const encode_kernels *kernels = &encoder->kernels;
    const size_t width = kernels->panel_bits;
    float sums[ENCODE_BLOCK_ROWS * HALFHASH_MAX_PANEL_WIDTH] CORE_ALIGNED;
    uint64_t positive[ENCODE_BLOCK_ROWS], negative[ENCODE_BLOCK_ROWS], above[ENCODE_BLOCK_ROWS],
        below[ENCODE_BLOCK_ROWS];
    const float *panel = group->panels;
    for (size_t bit = 0; bit < encoder->n_bits; bit += width) {
        for (size_t factor = 0; factor < group->n_factors; factor++) {
            encode_sum_panel(encoder, kernels->add_products, block, panel, sums);
            panel += (encoder->n_features + 1) * width;
            if (group->kind == ENCODE_KIND_SINE)
                kernels->sin_pi(sums, block->n_rows * width);
            kernels->signs(sums, block->n_rows, factor ? above : positive,
                           factor ? below : negative);
            for (size_t i = 0; factor && i < block->n_rows; i++) {
                const uint64_t was_positive = positive[i];
                positive[i] = (was_positive & above[i]) | (negative[i] & below[i]);
                negative[i] = (was_positive & below[i]) | (negative[i] & above[i]);
            }
        }
        encode_add_bits(encoder, block, bit, positive);
    }
}

static void encode_rbf_block(const halfhash_encoder *encoder, const encode_group *group,
                             const encode_batch *block) {
    const encode_kernels *kernels = &encoder->kernels;
    const size_t width = kernels->panel_bits, n_anchors = group->n_anchors;
    float activations[ENCODE_RBF_ROWS][ENCODE_CHUNK_ANCHORS] CORE_ALIGNED;
    float distances[ENCODE_RBF_ROWS * HALFHASH_MAX_PANEL_WIDTH] CORE_ALIGNED;
    float sums[ENCODE_RBF_ROWS * HALFHASH_MAX_PANEL_WIDTH] CORE_ALIGNED;
    uint64_t positive[ENCODE_RBF_ROWS], negative[ENCODE_RBF_ROWS];
    const encode_batch inputs = {(const uint8_t *)activations, block->n_rows, sizeof *activations,
                                 ENCODE_F32, NULL};

    for (size_t bit = 0; bit < encoder->n_bits; bit += width) {
        const float *panel = group->panels + bit * (n_anchors + 1);
        for (size_t first = 0; first < n_anchors; first += ENCODE_CHUNK_ANCHORS) {
            const size_t count = core_min_size(ENCODE_CHUNK_ANCHORS, n_anchors - first);
            const bool is_kept = bit > 0 && n_anchors <= ENCODE_CHUNK_ANCHORS;
            for (size_t a = 0; !is_kept && a < count; a += width) {
                const float *anchors =
                    group->anchor_panels + (first + a) * (encoder->n_features + 1);
                encode_sum_panel(encoder, kernels->add_squared_gaps, block, anchors, distances);
                for (size_t i = 0; i < block->n_rows; i++)
                    kernels->rbf(distances + i * width, group->rate, activations[i] + a);
            }
            kernels->add_products(&inputs, count, panel + (first + 1) * width, first ? NULL : panel,
                                  sums);
        }
        kernels->signs(sums, block->n_rows, positive, negative);
        encode_add_bits(encoder, block, bit, positive);
    }
}

CORE_NOINLINE static void encode_panels(const halfhash_encoder *encoder, const encode_group *group,
                                        const encode_batch *batch) {
    const size_t step = group->kind == ENCODE_KIND_RBF ? ENCODE_RBF_ROWS : ENCODE_BLOCK_ROWS;
    for (size_t first = 0; first < batch->n_rows; first += step) {
        const encode_batch block = encode_rows_from(encoder, batch, first, step);
        (group->kind == ENCODE_KIND_RBF ? encode_rbf_block
                                        : encode_linear_or_sine_block)(encoder, group, &block);
    }
}

#endif
