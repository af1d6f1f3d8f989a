/* The decoder's kernels in plain C99. They define the results that every other kernel must give. */
#include "kernels.h"

#ifndef HALFHASH_HALF_ONLY

static void decode_centre_portable(float *floats, size_t count, float scale, float divisor,
                                   const uint8_t *mean) {
    for (size_t i = 0; i < count; i++)
        floats[i] = floats[i] * scale / divisor - core_read_f32(mean + 4 * i);
}

static int32_t decode_largest_portable(const float *floats, size_t count) {
    int32_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t magnitude = (int32_t)(core_u32_at((const uint8_t *)floats, i) & 0x7FFFFFFF);
        largest = magnitude > largest ? magnitude : largest;
    }
    return largest;
}

static uint64_t decode_round_portable(const float *floats, size_t count, float scale,
                                      int16_t *values) {
    uint64_t square = 0;
    for (size_t i = 0; i < count; i++) {
        const int32_t value = decode_round(floats[i] * scale);
        values[i] = (int16_t)value;
        square += (uint32_t)(value * value);
    }
    return square;
}

static void decode_project_portable(const decode_matrix *matrix, const int16_t *values,
                                    int32_t *sums) {
    const size_t n_features = matrix->n_features;
    for (size_t bit = 0; bit < matrix->n_bits; bit++) {
        const int8_t *weights = (const int8_t *)matrix->weights + bit * n_features;
        int32_t sum = 0;
        for (size_t i = 0; i < n_features; i++)
            sum += (int32_t)weights[i] * values[i];
        sums[bit] = sum;
    }
}

/* The energy of the features from `first` on. Each is within 2^19, so it is below 2^54. */
static uint64_t decode_energy_from(const decode_matrix *matrix, const uint8_t *code, size_t first) {
    uint64_t energy = 0;
    for (size_t i = first; i < matrix->n_features; i++) {
        int32_t sum = 0;
        for (size_t bit = 0; bit < matrix->n_bits; bit++)
            sum += decode_sign_at(code, bit) *
                   core_i8_at(matrix->weights, bit * matrix->n_features + i);
        energy += (uint64_t)((int64_t)sum * sum);
    }
    return energy;
}

static uint64_t decode_energy_portable(const decode_matrix *matrix, const uint8_t *code) {
    return decode_energy_from(matrix, code, 0);
}

static void decode_couple(const decode_search *search, const int16_t *couplings, int16_t share) {
    int16_t *fields = search->fields;
    for (size_t bit = 0, count = search->count; bit < count; bit++) {
        const uint32_t product = (uint32_t)((int32_t)couplings[bit] * share + 0x4000);
        fields[bit] = decode_wrap(fields[bit] + (int32_t)(product >> 15));
    }
}

static void decode_move_portable(const decode_search *search, const decode_moves *moves) {
    for (size_t k = 0; k < DECODE_MOVES; k++)
        decode_couple(search, moves->couplings[k], moves->shares[k]);
}

static int32_t decode_flip_portable(const decode_search *search, const int16_t *couplings,
                                    int16_t share) {
    int32_t least = INT32_MAX;
    decode_couple(search, couplings, share);
    for (size_t bit = 0; bit < search->count; bit++) {
        const int32_t cost = decode_wrap((int32_t)search->signs[bit] * search->fields[bit]);
        const int32_t floor = search->floors[bit];
        const int32_t key = (cost > floor ? cost : floor) * 0x10000 + (int32_t)bit;
        least = key < least ? key : least;
    }
    return least;
}

static void decode_weigh_portable(const int8_t *weights, const uint8_t *codes, size_t n_bytes,
                                  const uint32_t *rows, size_t count, int32_t *sums) {
    for (size_t i = 0; i < count; i++) {
        const uint8_t *code = codes + (size_t)rows[i] * n_bytes;
        int32_t sum = 0;
        for (size_t byte = 0; byte < n_bytes; byte++)
            for (size_t bit = 0; bit < 8; bit++)
                sum += (code[byte] >> bit & 1) * weights[8 * byte + bit];
        sums[i] = sum;
    }
}

#endif
