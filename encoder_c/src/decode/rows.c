/* Centres a row, rounds it to integers, and projects it on the decoder's weights. */
#include "../encode/projection.h"
#include "state.h"

#ifndef HALFHASH_HALF_ONLY

/* A centred row, whose rounded values are in the working memory. */
typedef struct {
    double rounded_length;
    double length; /* in spreads */
    /* What distances use. It is `length`, but for a zero row under the cosine metric: that gains a
     * radius at right angles to every row, which puts it at distance 1 from them all. */
    double full_length;
} decode_row;

/* Multiplies by the power of 2 that brings the largest magnitude just under 2^bits, and rounds.
 * Returns the length of the result. */
static double decode_round_row(const decode_decoder *decoder, const decode_work *work, int bits,
                               float *power) {
    const size_t count = decoder->matrix.n_features;
    const int32_t exponent = 253 + bits - (decoder->kernels.largest(work->floats, count) >> 23);
    const uint32_t power_bits = (uint32_t)(exponent < 253 ? exponent : 253) << 23;
    *power = core_f32_at((const uint8_t *)&power_bits, 0);
    return decode_sqrt_u64(decoder->kernels.round(work->floats, count, *power, work->values));
}

/* Leaves W times the rounded row in work->sums. Under the cosine metric, the row first gets the
 * training rows' length. */
static void decode_project_row(const decode_decoder *decoder, const uint8_t *row, encode_type type,
                               const decode_work *work, decode_row *centred) {
    const size_t count = decoder->matrix.n_features;
    float power = 1, *floats = work->floats;
    for (size_t i = 0; i < count; i++)
        floats[i] = encode_value_at(row, type, i);
    const double norm = decoder->cosine ? decode_round_row(decoder, work, 14, &power) : 0;
    const bool lacks_direction = decoder->cosine && norm == 0;
    decoder->kernels.centre(floats, count, lacks_direction ? 0 : power,
                            norm > 0 ? (float)(norm / decoder->radius) : 1, decoder->mean);

    centred->rounded_length = decode_round_row(decoder, work, decoder->value_bits, &power);
    centred->full_length = centred->length = centred->rounded_length / power / decoder->spread;
    if (lacks_direction) {
        const double length = centred->rounded_length / power, unit = decoder->spread;
        const double square = length * length / unit + decoder->radius * decoder->radius / unit;
        centred->full_length = decode_sqrt(square / unit);
    }
    decoder->kernels.project(&decoder->matrix, work->values, work->sums);
}

#endif
