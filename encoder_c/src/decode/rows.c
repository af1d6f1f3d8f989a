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
static double decode_round_row(const float *floats, size_t count, int bits, int16_t *values,
                               float *power) {
    int32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t magnitude = (int32_t)(core_u32_at((const uint8_t *)floats, i) & 0x7FFFFFFF);
        largest = magnitude > largest ? magnitude : largest;
    }
    const int32_t exponent = 253 + bits - (largest >> 23);
    const uint32_t power_bits = (uint32_t)(exponent < 253 ? exponent : 253) << 23;
    const float scale = *power = core_f32_at((const uint8_t *)&power_bits, 0);
    uint64_t square = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t value = decode_round(floats[i] * scale);
        values[i] = (int16_t)value;
        square += (uint32_t)(value * value);
    }
    return decode_sqrt((double)square);
}

/* Gives the row the training rows' length. False if it is zero. */
static bool decode_normalise(const decode_decoder *decoder, const decode_work *work) {
    const size_t count = decoder->matrix.n_features;
    float power, *floats = work->floats;
    const double length = decode_round_row(floats, count, 14, work->values, &power);
    const float divisor = (float)(length / decoder->radius), scale = power;
    for (size_t i = 0; length > 0 && i < count; i++)
        floats[i] = floats[i] * scale / divisor;
    return length > 0;
}

/* Leaves W times the rounded row in work->sums. */
static void decode_project_row(const decode_decoder *decoder, const uint8_t *row, encode_type type,
                               const decode_work *work, decode_row *centred) {
    const size_t count = decoder->matrix.n_features;
    const uint8_t *mean = decoder->mean;
    float power, *floats = work->floats;
    for (size_t i = 0; i < count; i++)
        floats[i] = encode_value_at(row, type, i);
    const bool lacks_direction = decoder->cosine && !decode_normalise(decoder, work);
    for (size_t i = 0; i < count; i++)
        floats[i] -= core_read_f32(mean + 4 * i);

    centred->rounded_length =
        decode_round_row(floats, count, decoder->value_bits, work->values, &power);
    centred->full_length = centred->length = centred->rounded_length / power / decoder->spread;
    if (lacks_direction) {
        const double length = centred->rounded_length / power, unit = decoder->spread;
        const double square = length * length / unit + decoder->radius * decoder->radius / unit;
        centred->full_length = decode_sqrt(square / unit);
    }
    decoder->kernels.project(&decoder->matrix, work->values, work->sums);
}

#endif
