/* Finds each projecting kind in the blob, and sends a batch to its kernels. */
#include "projection.h"

#ifndef HALFHASH_HALF_ONLY

static void encode_read_group(encode_group *group, int kind, const uint8_t *payload) {
    group->kind = kind;
    group->count = payload ? core_read_u16(payload) : 0;
    if (!payload)
        return;
    const size_t second_field = core_read_u16(payload + 2);
    group->is_integer = kind == ENCODE_KIND_LINEAR && second_field == 1;
    group->n_factors = kind == ENCODE_KIND_SINE ? second_field : 1;
    group->n_anchors = kind == ENCODE_KIND_RBF ? second_field : 0;
    group->rate = kind == ENCODE_KIND_RBF ? core_read_f32(payload + 4) * ENCODE_LOG2_E : 0;
    group->bias = payload + (kind == ENCODE_KIND_RBF ? 8 : 4);
    group->weights = group->bias + 4 * group->count * group->n_factors;
    group->anchors = group->weights + 4 * group->count * group->n_anchors;
}

static void encode_prepare_projections(halfhash_encoder *encoder, core_arena *memory) {
    (void)memory;
    for (int kind = ENCODE_KIND_LINEAR; kind < ENCODE_KIND_COUNT; kind++) {
        encode_group *group = &encoder->groups[kind - ENCODE_KIND_LINEAR];
        encode_read_group(group, kind, encoder->model.kinds[kind]);
#ifdef ENCODE_FLOAT_KERNELS
        group->panels = NULL;
        group->byte_panels = NULL;
        /* A panel takes as long for one bit as for all, and as long as three portable ones. */
        if (group->count > 3 && encoder->kernels.panel_bits) {
            encode_prepare_panels(encoder, group, memory);
            if (group->is_integer)
                encode_prepare_byte_panels(encoder, group, memory);
        }
#endif
    }
}

static void encode_zero_bytes(uint8_t *bytes, size_t count) {
    for (size_t i = 0; i < count; i++)
        bytes[i] = 0;
}

static void encode_projection(const halfhash_encoder *encoder, const encode_group *group,
                              const encode_batch *batch) {
#ifdef ENCODE_FLOAT_KERNELS
    if (group->panels && (!group->is_integer || group->byte_panels)) {
        (group->is_integer ? encode_byte_panels : encode_panels)(encoder, group, batch);
        return;
    }
#elif defined(ENCODE_BYTE_ROWS)
    if (encode_byte_rows(encoder, group, batch))
        return;
#endif
    encode_project_portable(encoder, group, batch);
}

/* For a model with any projecting kind. It runs the HALF stage too. */
static bool encode_projections(const halfhash_encoder *encoder, const encode_batch *batch,
                               bool check) {
    /* Each stage finds in the cache the rows that the last one read. 192 is a whole number of every
     * kernel's tiles. */
    enum { ENCODE_STAGE_ROWS = 192 };
    bool finite = true;
    for (size_t first = 0; first < batch->n_rows; first += ENCODE_STAGE_ROWS) {
        const encode_batch part = encode_rows_from(encoder, batch, first, ENCODE_STAGE_ROWS);
        if (encoder->pairs)
            finite &= encode_half(encoder, &part, check);
        else
            encode_zero_bytes(part.codes, part.n_rows * encoder->n_bytes);
        for (const encode_group *group = encoder->groups; group < encoder->groups + 3; group++)
            if (group->count)
                encode_projection(encoder, group, &part);
        /* Last, because the products hide the wait for memory and the check would not. */
        for (size_t i = 0; check && !encoder->pairs && i < part.n_rows; i++)
            finite &= encode_row_is_finite(encoder, part.rows + i * part.stride);
    }
    return finite;
}

#endif
