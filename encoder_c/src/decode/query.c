/* Distances from a query q to coded rows. q . (b W) is a sum of the bits b, weighted by W q. */
#include "state.h"

#ifndef HALFHASH_HALF_ONLY

/* Rounds the projections to int8 weights, and returns the scale that it applied. */
static float decode_round_weights(const decode_decoder *decoder, const decode_work *work) {
    const size_t n_bits = decoder->matrix.n_bits, n_padded = decoder->n_padded;
    const int32_t *sums = work->sums;
    const int16_t *values = work->values;
    float *floats = work->floats;
    int8_t *weights = work->weights;
    for (size_t bit = 0; bit < n_bits; bit++)
        floats[bit] = (float)sums[bit];
    const int32_t largest = decoder->kernels.largest(floats, n_bits);
    const float scale = largest ? 127 / core_f32_at((const uint8_t *)&largest, 0) : 1;
    decoder->kernels.round(floats, n_bits, scale, work->values);
    int32_t total = 0;
    for (size_t bit = 0; bit < n_bits; bit++) {
        weights[bit] = (int8_t)values[bit];
        total += values[bit];
    }
    for (size_t bit = n_bits; bit < n_padded; bit++)
        weights[bit] = 0;
    work->query->total = total;
    return scale;
}

/* Bit k says whether weights[k] is above 0, for k up to 3. */
static uint32_t decode_four_signs(const int8_t *weights) {
    const uint32_t word = core_read_u32((const uint8_t *)weights);
    const uint32_t top_bits = ((word & 0x7F7F7F7F) + 0x7F7F7F7F) & ~word & 0x80808080;
    return top_bits * 0x00204081 >> 28;
}

HALFHASH_INTERNAL void halfhash_decode_query(const decode_decoder *decoder, const uint8_t *row,
                                             encode_type type, uint8_t *code, void *memory) {
    decode_work work;
    decode_row centred;
    decode_find_work(decoder, &work, memory);
    decode_project_row(decoder, row, type, &work, &centred);
    const double scale = decode_round_weights(decoder, &work);
    const double per_spread = centred.length > 0 ? centred.rounded_length / centred.length : 1;
    /* A sum times a factor is below 2^30 and a length below 2^32, so a score is below 2^122. */
    work.query->divisor = (float)decode_clamp(
        scale * per_spread * decoder->reach * (DECODE_FACTOR_ONE / 2), 1e-18, 1e30);
    work.query->squared_length = centred.full_length * centred.full_length;

    /* Of all codes, the weights' signs have the largest weighted sum. */
    for (size_t byte = 0; byte < decoder->n_bytes; byte++) {
        const int8_t *eight = work.weights + 8 * byte;
        code[byte] = (uint8_t)(decode_four_signs(eight) | decode_four_signs(eight + 4) << 4);
    }
}

/* A score is the squared distance less the query's squared length, both in spreads. */
HALFHASH_INTERNAL void halfhash_decode_score(const decode_decoder *decoder, const void *memory,
                                             const uint8_t *codes, const uint8_t *norms,
                                             const uint32_t *rows, size_t count, float *scores) {
    enum { DECODE_BATCH = 32 };
    const decode_query *query = (const decode_query *)memory;
    const int8_t *weights = (const int8_t *)memory + core_round_up(sizeof *query, CORE_ALIGNMENT);
    const float divisor = query->divisor;
    int32_t sums[DECODE_BATCH];
    for (size_t first = 0; first < count; first += DECODE_BATCH) {
        const size_t n_rows = core_min_size(DECODE_BATCH, count - first);
        decoder->kernels.weigh(weights, codes, decoder->n_bytes, rows + first, n_rows, sums);
        for (size_t i = 0; i < n_rows; i++) {
            const uint8_t *own = norms + (size_t)rows[first + i] * DECODE_NORM_BYTES;
            const int32_t product = (2 * sums[i] - query->total) * decode_read_factor(own);
            const float length = decode_read_length(own);
            scores[first + i] = length * (length - (float)product / divisor);
        }
    }
}

HALFHASH_INTERNAL float halfhash_decode_distance(const decode_decoder *decoder, const void *memory,
                                                 float score) {
    const double square = ((const decode_query *)memory)->squared_length + score;
    if (!decoder->cosine)
        return (float)decode_clamp(decode_sqrt(square) * decoder->spread, 0, 3.4e38);
    const double unit = decoder->spread / decoder->radius;
    return (float)decode_clamp(square * unit * unit / 2, 0, 2);
}

#endif
