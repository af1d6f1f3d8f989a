/* HALF kernels for Helium. */
#include "../simd/helium.h"
#include "vector.h"

#ifdef CORE_HELIUM

/* Each group of 16 bits has a vector of left features and a vector of right ones. */
static void encode_prepare_shuffles_helium(const halfhash_encoder *encoder, uint8_t *table) {
    for (size_t first = 0; first < encoder->n_bits; first += 16)
        for (size_t i = 0; i < 32; i++)
            *table++ = (uint8_t)encode_tested_feature(encoder, first + i % 16, i / 16);
}

/* Gathers read only the tested bytes, and the comparison's predicate is two bytes of the code. */
INLINE uint16_t encode_test_group_helium(const uint8_t *row, const uint8_t *table, bool is_signed) {
    const uint8x16_t left = vldrbq_gather_offset_u8(row, vld1q_u8(table));
    const uint8x16_t right = vldrbq_gather_offset_u8(row, vld1q_u8(table + 16));
    return is_signed ? vcmpgtq_s8((int8x16_t)left, (int8x16_t)right) : vcmphiq_u8(left, right);
}

INLINE void encode_gather_rows_helium(const halfhash_encoder *encoder, const encode_batch *batch,
                                      bool is_signed) {
    const size_t n_bytes = encoder->n_bytes;
    uint8_t *code = batch->codes;
    for (size_t i = 0; i < batch->n_rows; i++) {
        const uint8_t *row = batch->rows + i * batch->stride, *table = encoder->shuffles;
        for (size_t group = 0; group < n_bytes / 2; group++, table += 32, code += 2) {
            const uint16_t bits = encode_test_group_helium(row, table, is_signed);
            __builtin_memcpy(code, &bits, 2);
        }
        if (n_bytes % 2)
            *code++ = (uint8_t)encode_test_group_helium(row, table, is_signed);
    }
}

static void encode_half_shuffle_helium(const halfhash_encoder *encoder, const encode_batch *batch) {
    if (batch->type == ENCODE_I8)
        encode_gather_rows_helium(encoder, batch, true);
    else
        encode_gather_rows_helium(encoder, batch, false);
}

static void encode_use_helium(encode_kernels *kernels, uint32_t cpu, size_t n_features) {
    (void)cpu, (void)n_features;
    kernels->instruction_set = "helium";
    kernels->half_shuffle = encode_half_shuffle_helium;
    kernels->prepare_shuffles = encode_prepare_shuffles_helium;
    kernels->min_shuffled = 1;
    kernels->shuffle_window = HALFHASH_MAX_SHUFFLED;
    kernels->shuffles_beat_columns = true;
}

#endif
