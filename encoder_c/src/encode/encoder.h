/* A prepared encoder, and what the files of this module share. */
#ifndef HALFHASH_ENCODE_ENCODER_H
#define HALFHASH_ENCODE_ENCODER_H

#include "../core/arena.h"
#include "kernels.h"

enum { ENCODE_HEADER_BYTES = 24 }; /* of a model file */

/* Numbered as in a blob's ORDR section. */
enum { ENCODE_KIND_HALF, ENCODE_KIND_LINEAR, ENCODE_KIND_SINE, ENCODE_KIND_RBF, ENCODE_KIND_COUNT };

/* The bits of one projecting kind. The byte pointers lead into the blob. */
typedef struct {
    int kind;
    bool is_integer;
    size_t count, n_factors, n_anchors;
    float rate; /* gamma, for powers of 2 */
    const uint8_t *bias, *weights, *anchors;
    const float *panels, *anchor_panels;
    const int32_t *byte_panels;
} encode_group;

struct halfhash_encoder {
    halfhash_model model;
    size_t n_features, n_bits, n_bytes;
    const uint8_t *pairs; /* As in a HALF section, for every bit of the code; or NULL. */
#ifndef HALFHASH_HALF_ONLY
    encode_group groups[3];
#endif
#ifdef ENCODE_VECTORS
    encode_kernels kernels;
    const uint8_t *shuffles;
    const uint16_t *column_offsets;
#endif
};

static inline size_t encode_type_size(encode_type type) {
    return type == ENCODE_F32 ? 4 : type == ENCODE_I16 ? 2 : 1;
}

static inline encode_batch encode_rows_from(const halfhash_encoder *encoder,
                                            const encode_batch *batch, size_t first, size_t most) {
    const encode_batch part = {batch->rows + first * batch->stride,
                               core_min_size(most, batch->n_rows - first), batch->stride,
                               batch->type, batch->codes + first * encoder->n_bytes};
    return part;
}

/* The feature on one side (0 for left, 1 for right) of a bit's test. Padding compares a feature
 * with itself, which gives 0. */
static inline size_t encode_tested_feature(const halfhash_encoder *encoder, size_t bit,
                                           size_t side) {
    return bit < encoder->n_bits ? core_read_u16(encoder->pairs + 4 * bit + 2 * side) : 0;
}

/* The first bit of the code, from `bit` on, that is of this kind. There must be one. */
static inline size_t encode_next_bit_of(const halfhash_encoder *encoder, int kind, size_t bit) {
    while (encoder->model.order && encoder->model.order[bit] != kind)
        bit++;
    return bit;
}

#endif
