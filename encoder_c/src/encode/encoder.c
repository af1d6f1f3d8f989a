/* The encoder's public calls: set-up in the caller's memory, and argument checks. */
#include "encoder.h"

/* Lays out the tables. They are filled only if the arena has memory. */
static void encode_prepare(halfhash_encoder *encoder, const halfhash_model *model, uint32_t cpu,
                           core_arena *memory) {
    core_copy_bytes(&encoder->model, model, sizeof *model);
    encoder->n_features = halfhash_model_features(model);
    encoder->n_bits = halfhash_model_bits(model);
    encoder->n_bytes = halfhash_model_bytes(model);
#ifdef ENCODE_VECTORS
    encode_choose_kernels(&encoder->kernels, cpu, encoder->n_features);
#else
    (void)cpu;
#endif
    encode_prepare_half(encoder, memory);
#ifndef HALFHASH_HALF_ONLY
    encode_prepare_projections(encoder, memory);
#endif
}

size_t halfhash_encoder_size(const halfhash_model *model, uint32_t cpu) {
    if (!halfhash_model_bits(model))
        return 0;
    halfhash_encoder unused;
    core_arena counter = {NULL, 0};
    core_arena_take(&counter, sizeof unused);
    encode_prepare(&unused, model, cpu, &counter);
    return core_arena_size(&counter);
}

int halfhash_encoder_init(const halfhash_encoder **encoder, void *memory, size_t size,
                          const halfhash_model *model, uint32_t cpu) {
    if (!encoder)
        return HALFHASH_ERROR_ARGUMENT;
    *encoder = NULL;
    if (!memory || !halfhash_model_bits(model))
        return HALFHASH_ERROR_ARGUMENT;
    if (size < halfhash_encoder_size(model, cpu))
        return HALFHASH_ERROR_CAPACITY;

    core_arena pieces = {core_align(memory), 0};
    halfhash_encoder *prepared = (halfhash_encoder *)core_arena_take(&pieces, sizeof *prepared);
    encode_prepare(prepared, model, cpu, &pieces);
    *encoder = prepared;
    return HALFHASH_OK;
}

const char *halfhash_encoder_kernel(const halfhash_encoder *encoder) {
#ifdef ENCODE_VECTORS
    return encoder ? encoder->kernels.instruction_set : "";
#else
    return encoder ? "scalar" : "";
#endif
}

static bool encode_run_stages(const halfhash_encoder *encoder, const encode_batch *batch,
                              bool check) {
#ifndef HALFHASH_HALF_ONLY
    if (encoder->model.order || !encoder->pairs)
        return encode_projections(encoder, batch, check);
#endif
    return encode_half(encoder, batch, check);
}

/* Floats are checked if `bad_row` is given. */
static int encode_rows(const halfhash_encoder *encoder, encode_type type, const void *rows,
                       size_t n_rows, size_t stride, uint8_t *codes, size_t *bad_row) {
    if (!encoder)
        return HALFHASH_ERROR_ARGUMENT;
    if (n_rows == 0)
        return HALFHASH_OK;
    const size_t row_bytes = encoder->n_features * encode_type_size(type);
    const encode_batch batch = {(const uint8_t *)rows, n_rows, stride ? stride : row_bytes, type,
                                codes};
    if (!rows || !codes || batch.stride < row_bytes)
        return HALFHASH_ERROR_ARGUMENT;

    if (encode_run_stages(encoder, &batch, bad_row != NULL))
        return HALFHASH_OK;
    size_t row = 0;
    while (row + 1 < n_rows && encode_row_is_finite(encoder, batch.rows + row * batch.stride))
        row++;
    *bad_row = row;
    return HALFHASH_ERROR_NOT_FINITE;
}

int halfhash_encode_u8(const halfhash_encoder *encoder, const uint8_t *rows, size_t n_rows,
                       size_t stride, uint8_t *codes) {
    return encode_rows(encoder, ENCODE_U8, rows, n_rows, stride, codes, NULL);
}

int halfhash_encode_i8(const halfhash_encoder *encoder, const int8_t *rows, size_t n_rows,
                       size_t stride, uint8_t *codes) {
    return encode_rows(encoder, ENCODE_I8, rows, n_rows, stride, codes, NULL);
}

int halfhash_encode_i16(const halfhash_encoder *encoder, const int16_t *rows, size_t n_rows,
                        size_t stride, uint8_t *codes) {
    return encode_rows(encoder, ENCODE_I16, rows, n_rows, stride, codes, NULL);
}

int halfhash_encode_f32(const halfhash_encoder *encoder, const float *rows, size_t n_rows,
                        size_t stride, uint8_t *codes) {
    return encode_rows(encoder, ENCODE_F32, rows, n_rows, stride, codes, NULL);
}

int halfhash_encode_f32_checked(const halfhash_encoder *encoder, const float *rows, size_t n_rows,
                                size_t stride, uint8_t *codes, size_t *bad_row) {
    size_t unwanted;
    return encode_rows(encoder, ENCODE_F32, rows, n_rows, stride, codes,
                       bad_row ? bad_row : &unwanted);
}
