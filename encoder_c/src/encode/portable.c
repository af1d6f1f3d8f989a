/* The encoder's kernels in plain C99. They define the results that every other kernel must give. */
#include "projection.h"

/* A byte is built from its last test down, which a compare and an add-with-carry can do. */
#define ENCODE_PUSH_TEST(at, k)                                                                    \
    byte += byte +                                                                                 \
            (at(row, core_read_u16(pair + 4 * (k))) > at(row, core_read_u16(pair + 4 * (k) + 2)))

#if defined(__OPTIMIZE_SIZE__) || defined(HALFHASH_SMALL)
#define ENCODE_PUSH_EIGHT_TESTS(at)                                                                \
    for (size_t k = 8; k--;)                                                                       \
    ENCODE_PUSH_TEST(at, k)
#else
#define ENCODE_PUSH_EIGHT_TESTS(at)                                                                \
    ENCODE_PUSH_TEST(at, 7), ENCODE_PUSH_TEST(at, 6), ENCODE_PUSH_TEST(at, 5),                     \
        ENCODE_PUSH_TEST(at, 4), ENCODE_PUSH_TEST(at, 3), ENCODE_PUSH_TEST(at, 2),                 \
        ENCODE_PUSH_TEST(at, 1), ENCODE_PUSH_TEST(at, 0)
#endif

#define ENCODE_DEFINE_HALF_ROW(name, at)                                                           \
    static void name(const uint8_t *pair, size_t n_bits, const uint8_t *row, uint8_t *code) {      \
        for (; n_bits >= 8; n_bits -= 8, pair += 32) {                                             \
            unsigned byte = 0;                                                                     \
            ENCODE_PUSH_EIGHT_TESTS(at);                                                           \
            *code++ = (uint8_t)byte;                                                               \
        }                                                                                          \
        for (unsigned byte = 0; n_bits--; *code = (uint8_t)byte)                                   \
            ENCODE_PUSH_TEST(at, n_bits);                                                          \
    }
ENCODE_DEFINE_HALF_ROW(encode_half_row_u8, core_u8_at)
ENCODE_DEFINE_HALF_ROW(encode_half_row_i8, core_i8_at)
ENCODE_DEFINE_HALF_ROW(encode_half_row_i16, core_i16_at)
ENCODE_DEFINE_HALF_ROW(encode_half_row_f32, core_f32_at)

CORE_NOINLINE static void encode_half_portable(const halfhash_encoder *encoder,
                                               const encode_batch *batch) {
    void (*const half_row)(const uint8_t *, size_t, const uint8_t *, uint8_t *) =
        batch->type == ENCODE_U8    ? encode_half_row_u8
        : batch->type == ENCODE_I8  ? encode_half_row_i8
        : batch->type == ENCODE_I16 ? encode_half_row_i16
                                    : encode_half_row_f32;
    for (size_t i = 0; i < batch->n_rows; i++)
        half_row(encoder->pairs, encoder->n_bits, batch->rows + i * batch->stride,
                 batch->codes + i * encoder->n_bytes);
}

CORE_NOINLINE static bool encode_all_finite_portable(const uint8_t *floats, size_t count) {
    /* Adding one to an exponent carries into the sign only if its bits are all set. Two floats
     * share a word, since neither sum can carry further. */
    const uint64_t exponents = 0x7F8000007F800000, ones = 0x0080000000800000;
    uint64_t carried = 0;
    for (size_t i = 0; i < count / 2; i++)
        carried |= (core_u64_at(floats, i) & exponents) + ones;
    return !(carried & 0x8000000080000000) && core_is_finite(core_u32_at(floats, count - 1));
}

#ifndef HALFHASH_HALF_ONLY

static encode_byte_form encode_byte_form_of(const uint8_t *row, encode_type type,
                                            size_t n_features) {
    if (encode_type_size(type) == 1)
        return type == ENCODE_U8 ? ENCODE_UNSIGNED_BYTES : ENCODE_SIGNED_BYTES;
    bool has_negative = false, has_high = false;
    for (size_t i = 0; i < n_features; i++) {
        const float x = encode_value_at(row, type, i);
        if (!(x >= -128 && x <= 255) || x != (float)(int32_t)x)
            return ENCODE_NOT_BYTES;
        has_negative |= x < 0;
        has_high |= x > 127;
    }
    return !has_negative ? ENCODE_UNSIGNED_BYTES
           : has_high    ? ENCODE_NOT_BYTES
                         : ENCODE_SIGNED_BYTES;
}

static bool encode_exact_bit(const encode_group *group, size_t k, const uint8_t *row,
                             encode_type type, size_t n_features) {
    const uint8_t *weights = group->weights + k * n_features;
    int32_t sum = 0;
    if (type == ENCODE_U8)
        for (size_t i = 0; i < n_features; i++)
            sum += (int32_t)core_i8_at(weights, i) * core_u8_at(row, i);
    else if (type == ENCODE_I8)
        for (size_t i = 0; i < n_features; i++)
            sum += (int32_t)core_i8_at(weights, i) * core_i8_at(row, i);
    else
        for (size_t i = 0; i < n_features; i++)
            sum += core_i8_at(weights, i) * (int32_t)encode_value_at(row, type, i);
    return core_read_i32(group->bias + 4 * k) > -sum;
}

static float encode_project(const encode_group *group, size_t term, const uint8_t *row,
                            encode_type type, size_t n_features) {
    float sum = encode_bias_at(group, term);
    for (size_t i = 0; i < n_features; i++)
        sum += encode_weight_at(group, term * n_features + i) * encode_value_at(row, type, i);
    return sum;
}

/* sin(pi t) is negative if floor(t) is odd, and 0 if t is whole, as all floats from 2^24 are. */
static bool encode_sine_bit(const encode_group *group, size_t k, const uint8_t *row,
                            encode_type type, size_t n_features) {
    bool is_positive = true;
    for (size_t factor = 0; factor < group->n_factors; factor++) {
        const float t = encode_project(group, k * group->n_factors + factor, row, type, n_features);
        if (!(t > -16777216.0f && t < 16777216.0f) || t == (float)(int32_t)t)
            return false;
        is_positive ^= ((int32_t)t - (t < 0)) % 2 != 0;
    }
    return is_positive;
}

static float encode_rbf_activation(const encode_group *group, size_t anchor, const uint8_t *row,
                                   encode_type type, size_t n_features) {
    float y = 0;
    for (size_t i = 0; i < n_features; i++) {
        const float gap = encode_value_at(row, type, i) -
                          core_read_f32(group->anchors + 4 * (anchor * n_features + i));
        y += gap * gap;
    }
    y *= group->rate;
    if (!(y <= ENCODE_MAX_HALVINGS))
        return y > ENCODE_MAX_HALVINGS ? 0 : y; /* NaN stays NaN. */
    const uint32_t halvings = (uint32_t)(y + 0.5f), scale = (127 - halvings) << 23;
    const float f = (float)halvings - y;
    return ENCODE_EXP2_NEAR_ZERO(f) * core_f32_at((const uint8_t *)&scale, 0);
}

enum { ENCODE_RBF_SUMS = 64 };

/* The sums of the bits from `first` on, taken together because they share each anchor's RBF. */
static void encode_rbf_sums(const encode_group *group, size_t first, const uint8_t *row,
                            encode_type type, size_t n_features, float *sums) {
    const size_t count = core_min_size(ENCODE_RBF_SUMS, group->count - first);
    for (size_t k = 0; k < count; k++)
        sums[k] = encode_bias_at(group, first + k);
    for (size_t a = 0; a < group->n_anchors; a++) {
        const float input = encode_rbf_activation(group, a, row, type, n_features);
        for (size_t k = 0; k < count; k++)
            sums[k] += encode_weight_at(group, (first + k) * group->n_anchors + a) * input;
    }
}

CORE_NOINLINE static void encode_project_portable(const halfhash_encoder *encoder,
                                                  const encode_group *group,
                                                  const encode_batch *batch) {
    const size_t n_features = encoder->n_features;
    const encode_type type = batch->type;
    float sums[ENCODE_RBF_SUMS];
    for (size_t i = 0; i < batch->n_rows; i++) {
        const uint8_t *row = batch->rows + i * batch->stride;
        const bool is_exact = group->is_integer && encode_byte_form_of(row, type, n_features);
        for (size_t k = 0, bit = 0; k < group->count; k++, bit++) {
            bit = encode_next_bit_of(encoder, group->kind, bit);
            if (group->kind == ENCODE_KIND_RBF && k % ENCODE_RBF_SUMS == 0)
                encode_rbf_sums(group, k, row, type, n_features, sums);
            const bool is_set = group->kind == ENCODE_KIND_RBF ? sums[k % ENCODE_RBF_SUMS] > 0
                                : group->kind == ENCODE_KIND_SINE
                                    ? encode_sine_bit(group, k, row, type, n_features)
                                : is_exact ? encode_exact_bit(group, k, row, type, n_features)
                                           : encode_project(group, k, row, type, n_features) > 0;
            batch->codes[i * encoder->n_bytes + bit / 8] |= (uint8_t)(is_set << bit % 8);
        }
    }
}

#endif
