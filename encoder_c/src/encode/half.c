/* HALF bits, x[i] > x[j]: their tables, and the choice of kernel for a batch.
 *
 * There are three ways to run the tests. Shuffles gather one row's bytes inside registers. Columns
 * transpose a tile of rows, so that one comparison serves them all, whatever the type. The
 * portable loop takes what is left. Floats that hold bytes are narrowed first. */
#include "encoder.h"

#ifdef ENCODE_VECTORS

static void encode_prepare_vectors(halfhash_encoder *encoder, core_arena *memory) {
    const encode_kernels *kernels = &encoder->kernels;
    const size_t n_features = encoder->n_features;
    const size_t n_sides = 2 * core_round_up(encoder->n_bits, HALFHASH_HALF_PADDING);
    encoder->shuffles = NULL;
    encoder->column_offsets = NULL;

    /* Most shuffles take, for each feature, an eighth of the portable loop's time for a bit. */
    const bool prefers_shuffles = kernels->half_shuffle && (kernels->shuffles_beat_columns ||
                                                            8 * encoder->n_bits >= n_features);
    if (prefers_shuffles && kernels->min_shuffled <= n_features &&
        n_features <= HALFHASH_MAX_SHUFFLED) {
        const size_t n_windows = (n_features - 1) / kernels->shuffle_window + 1;
        uint8_t *table = (uint8_t *)core_arena_take(memory, n_sides * n_windows);
        if (table)
            kernels->prepare_shuffles(encoder, table);
        encoder->shuffles = table;
    }
    if (kernels->half_columns && n_features * kernels->column_bytes <= ENCODE_TILE_BYTES) {
        uint16_t *offsets = (uint16_t *)core_arena_take(memory, n_sides * sizeof *offsets);
        for (size_t i = 0; offsets && i < n_sides; i++)
            offsets[i] =
                (uint16_t)(encode_tested_feature(encoder, i / 2, i % 2) * kernels->column_bytes);
        encoder->column_offsets = offsets;
    }
}

static bool encode_prefers_columns(const halfhash_encoder *encoder, const encode_batch *batch,
                                   bool check) {
    const size_t row_bytes = encoder->n_features * encode_type_size(batch->type);
    /* One test of the portable loop costs about as much as transposing 16 bytes, or 48 if the
     * check must read them anyway. */
    const size_t most_bytes = (check ? 48 : 16) * encoder->n_bits;
    if (!encoder->column_offsets || row_bytes < 16)
        return false;
    /* A last tile that is partly new costs a whole one, which matters in a batch of a few tiles. */
    const size_t tile = encoder->kernels.column_bytes;
    const size_t filled = core_min_size(batch->n_rows * encode_type_size(batch->type), 4 * tile);
    const size_t worked = (filled + tile - 1) & ~(tile - 1);
    return filled >= tile && row_bytes * worked <= most_bytes * filled;
}

/* For byte rows, and an encoder that has a table of shuffles. */
static void encode_half_bytes(const halfhash_encoder *encoder, const encode_batch *batch) {
    if (encoder->kernels.shuffles_beat_columns || !encode_prefers_columns(encoder, batch, false))
        encoder->kernels.half_shuffle(encoder, batch);
    else
        encoder->kernels.half_columns(encoder, batch);
}

#endif

#ifdef ENCODE_FLOAT_KERNELS

/* Narrowing reads a whole row, so it is faster only for enough bits. The first value rules
 * out most rows of fractions. */
static bool encode_prefers_narrowing(const halfhash_encoder *encoder, const encode_batch *batch) {
    if (batch->type != ENCODE_F32 || !encoder->shuffles || !encoder->kernels.narrow ||
        2 * encoder->n_bits < encoder->n_features)
        return false;
    const float first = core_f32_at(batch->rows, 0);
    return first >= 0 && first <= 255 && first == (float)(int)first;
}

/* Encodes the leading blocks of float rows that hold bytes, and returns how many rows that was. */
static size_t encode_as_bytes(const halfhash_encoder *encoder, const encode_batch *batch) {
    uint8_t bytes[32 * HALFHASH_MAX_SHUFFLED] CORE_ALIGNED;
    const size_t n_features = encoder->n_features,
                 most = n_features <= HALFHASH_MAX_SHUFFLED / 2 ? 64 : 32;
    size_t done = 0;
    while (done < batch->n_rows) {
        const encode_batch floats = encode_rows_from(encoder, batch, done, most);
        if (encoder->kernels.narrow(&floats, n_features, bytes, n_features) < floats.n_rows)
            break;
        const encode_batch narrowed = {bytes, floats.n_rows, n_features, ENCODE_U8, floats.codes};
        encode_half_bytes(encoder, &narrowed);
        done += floats.n_rows;
    }
    return done;
}

#endif

/* In a mixed model, the other kinds' bits compare a feature with itself, and so start at 0. */
static const uint8_t *encode_spread_pairs(const halfhash_encoder *encoder, const uint8_t *pair,
                                          core_arena *memory) {
    uint8_t *spread = (uint8_t *)core_arena_take(memory, 4 * encoder->n_bits);
    for (size_t i = 0; spread && i < 4 * encoder->n_bits; i++)
        spread[i] = encoder->model.order[i / 4] == ENCODE_KIND_HALF ? *pair++ : 0;
    return spread;
}

CORE_NOINLINE static void encode_prepare_half(halfhash_encoder *encoder, core_arena *memory) {
    const uint8_t *payload = encoder->model.kinds[ENCODE_KIND_HALF];
    encoder->pairs = NULL;
    if (!payload)
        return;
    encoder->pairs =
        encoder->model.order ? encode_spread_pairs(encoder, payload + 4, memory) : payload + 4;
#ifdef ENCODE_VECTORS
    encode_prepare_vectors(encoder, memory);
#endif
}

/* The result is false if `check` is set and a float is not finite. */
CORE_NOINLINE static bool encode_half(const halfhash_encoder *encoder, const encode_batch *batch,
                                      bool check) {
#ifdef ENCODE_VECTORS
    if (encoder->shuffles && encode_type_size(batch->type) == 1) {
        encode_half_bytes(encoder, batch);
        return true;
    }
#ifdef ENCODE_FLOAT_KERNELS
    encode_batch rest;
    if (encode_prefers_narrowing(encoder, batch)) {
        const size_t done = encode_as_bytes(encoder, batch);
        if (done == batch->n_rows)
            return true;
        rest = encode_rows_from(encoder, batch, done, SIZE_MAX);
        batch = &rest;
    }
#endif
    if (encode_prefers_columns(encoder, batch, check))
        return encoder->kernels.half_columns(encoder, batch) || !check;
#endif
    if (!check) {
        encode_half_portable(encoder, batch);
        return true;
    }
    /* Row by row, so that the check brings into the cache what the tests then pick from. */
    bool finite = true;
    for (size_t i = 0; i < batch->n_rows; i++) {
        const encode_batch row = encode_rows_from(encoder, batch, i, 1);
        finite &= encode_row_is_finite(encoder, row.rows);
        encode_half_portable(encoder, &row);
    }
    return finite;
}
