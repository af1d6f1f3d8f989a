/* A build for HALF bits alone has no decoder. The other calls exist only so that an index links. */
#include "decoder.h"

#ifdef HALFHASH_HALF_ONLY

HALFHASH_INTERNAL bool halfhash_decode_is_present(const halfhash_model *model) {
    (void)model;
    return false;
}

HALFHASH_INTERNAL const decode_decoder *halfhash_decode_prepare(const halfhash_model *model,
                                                                bool cosine, bool refines,
                                                                uint32_t cpu, core_arena *memory) {
    (void)model, (void)cosine, (void)refines, (void)cpu, (void)memory;
    return NULL;
}

HALFHASH_INTERNAL size_t halfhash_decode_work_size(const halfhash_model *model) {
    (void)model;
    return 0;
}

HALFHASH_INTERNAL void halfhash_decode_refine(const decode_decoder *decoder, const uint8_t *row,
                                              encode_type type, uint8_t *code, uint8_t *norms,
                                              void *work) {
    (void)decoder, (void)row, (void)type, (void)code, (void)norms, (void)work;
}

HALFHASH_INTERNAL void halfhash_decode_norms(const decode_decoder *decoder, const uint8_t *code,
                                             uint8_t *norms) {
    (void)decoder, (void)code, (void)norms;
}

HALFHASH_INTERNAL void halfhash_decode_query(const decode_decoder *decoder, const uint8_t *row,
                                             encode_type type, uint8_t *code, void *work) {
    (void)decoder, (void)row, (void)type, (void)code, (void)work;
}

HALFHASH_INTERNAL void halfhash_decode_score(const decode_decoder *decoder, const void *work,
                                             const uint8_t *codes, const uint8_t *norms,
                                             const uint32_t *rows, size_t count, float *scores) {
    (void)decoder, (void)work, (void)codes, (void)norms, (void)rows, (void)count, (void)scores;
}

HALFHASH_INTERNAL float halfhash_decode_distance(const decode_decoder *decoder, const void *work,
                                                 float score) {
    (void)decoder, (void)work;
    return score;
}

#endif
