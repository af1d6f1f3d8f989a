/* Lays out a decoder and its working memory. */
#include "state.h"

#ifndef HALFHASH_HALF_ONLY

static size_t decode_lay_out(decode_work *work, size_t n_features, size_t n_bits, void *memory) {
    const size_t n_padded = core_round_up(n_bits, DECODE_BIT_STEP);
    const size_t n_values = n_features > n_padded ? n_features : n_padded;
    core_arena arena = {(uint8_t *)memory, 0};
    work->query = (decode_query *)core_arena_take(&arena, sizeof(decode_query));
    work->weights = (int8_t *)core_arena_take(&arena, n_padded);
    work->floats = (float *)core_arena_take(&arena, n_values * sizeof(float));
    work->values = (int16_t *)core_arena_take(&arena, n_values * sizeof(int16_t));
    work->sums = (int32_t *)core_arena_take(&arena, n_bits * sizeof(int32_t));
    work->code = (uint8_t *)core_arena_take(&arena, n_padded / 8);
    work->search.fields = (int16_t *)core_arena_take(&arena, n_padded * sizeof(int16_t));
    work->search.signs = (int16_t *)core_arena_take(&arena, n_padded * sizeof(int16_t));
    work->search.floors = (int16_t *)core_arena_take(&arena, n_padded * sizeof(int16_t));
    work->search.count = n_padded;
    return arena.used;
}

static void decode_find_work(const decode_decoder *decoder, decode_work *work, void *memory) {
    decode_lay_out(work, decoder->matrix.n_features, decoder->matrix.n_bits, memory);
}

HALFHASH_INTERNAL size_t halfhash_decode_work_size(const halfhash_model *model) {
    decode_work unused;
    return decode_lay_out(&unused, halfhash_model_features(model), halfhash_model_bits(model),
                          NULL);
}

static void decode_read_section(decode_decoder *decoder, const halfhash_model *model) {
    const uint8_t *payload = decode_find_section(model);
    const size_t n_features = halfhash_model_features(model);
    decoder->radius = core_read_f32(payload + DECODE_AT_RADIUS);
    decoder->spread = core_read_f32(payload + DECODE_AT_SPREAD);
    decoder->reach = core_read_f32(payload + DECODE_AT_REACH);
    decoder->mean = payload + DECODE_AT_MEAN;
    decoder->matrix.weights = decoder->mean + 4 * n_features;
    decoder->matrix.n_features = n_features;
    decoder->matrix.n_bits = halfhash_model_bits(model);
    decoder->n_bytes = halfhash_model_bytes(model);
    decoder->n_padded = core_round_up(decoder->matrix.n_bits, DECODE_BIT_STEP);
    /* 128 * 2^value_bits * n_features <= 2^30, so a projection fits int32. */
    decoder->value_bits = 14;
    while ((uint32_t)n_features << decoder->value_bits > UINT32_C(1) << 23)
        decoder->value_bits--;
}

/* A field is at most its row of W's length times that of the residual, which starts as `reach`.
 * This scale puts that bound, and each entry of 2 W W', at 2^14 or below. */
static double decode_gram_scale(const decode_decoder *decoder) {
    const decode_matrix *matrix = &decoder->matrix;
    int32_t largest = 1;
    for (size_t bit = 0; bit < matrix->n_bits; bit++) {
        const int8_t *weights = (const int8_t *)matrix->weights + bit * matrix->n_features;
        int32_t square = 0;
        for (size_t i = 0; i < matrix->n_features; i++)
            square += weights[i] * weights[i];
        largest = square > largest ? square : largest;
    }
    const double longest = decode_sqrt(largest);
    return 16383 / (longest * (decoder->reach > 2 * longest ? decoder->reach : 2 * longest));
}

static void decode_fill_gram(decode_decoder *decoder, int16_t *diagonal, int16_t *couplings,
                             int16_t *values, int32_t *sums) {
    const decode_matrix *matrix = &decoder->matrix;
    decoder->gram_scale = decode_gram_scale(decoder);
    const float scale = (float)(2 * decoder->gram_scale);
    for (size_t bit = 0; bit < matrix->n_bits; bit++) {
        int16_t *row = couplings + bit * decoder->n_padded;
        for (size_t i = 0; i < matrix->n_features; i++)
            values[i] = core_i8_at(matrix->weights, bit * matrix->n_features + i);
        decoder->kernels.project(matrix, values, sums);
        for (size_t k = 0; k < decoder->n_padded; k++)
            row[k] = (int16_t)(k < matrix->n_bits ? decode_round((float)sums[k] * scale) : 0);
        diagonal[bit] = row[bit];
        row[bit] = 0;
    }
    decoder->diagonal = diagonal;
    decoder->couplings = couplings;
}

HALFHASH_INTERNAL const decode_decoder *halfhash_decode_prepare(const halfhash_model *model,
                                                                bool cosine, bool refines,
                                                                uint32_t cpu, core_arena *memory) {
    decode_decoder *decoder = (decode_decoder *)core_arena_take(memory, sizeof *decoder);
    if (decoder) {
        decode_choose_kernels(&decoder->kernels, cpu);
        decode_read_section(decoder, model);
        decoder->cosine = cosine;
    }
    if (refines) {
        const size_t n_bits = halfhash_model_bits(model);
        const size_t row_bytes = core_round_up(n_bits, DECODE_BIT_STEP) * sizeof(int16_t);
        int16_t *diagonal = (int16_t *)core_arena_take(memory, row_bytes);
        int16_t *couplings = (int16_t *)core_arena_take(memory, n_bits * row_bytes);
        int16_t *values =
            (int16_t *)core_arena_take(memory, halfhash_model_features(model) * sizeof(int16_t));
        int32_t *sums = (int32_t *)core_arena_take(memory, n_bits * sizeof(int32_t));
        if (decoder)
            decode_fill_gram(decoder, diagonal, couplings, values, sums);
    }
    return decoder;
}

#endif
