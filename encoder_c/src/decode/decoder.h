/* The decoder of an autoencoder model, as the index uses it. It is not public. */
#ifndef HALFHASH_DECODE_DECODER_H
#define HALFHASH_DECODE_DECODER_H

#include "../core/arena.h"
#include "../encode/kernels.h"

/* What is stored beside each code: the row's length, and the factor for its reconstruction. */
enum { DECODE_NORM_BYTES = 3 };

typedef struct decode_decoder decode_decoder;

/* Whether the model has a sound decoder, and this build can use it. */
HALFHASH_INTERNAL bool halfhash_decode_is_present(const halfhash_model *model);

/* Lays a decoder out in the arena, and fills it if the arena has memory. Only `refines` allows
 * halfhash_decode_refine, and takes more memory and time. */
HALFHASH_INTERNAL const decode_decoder *halfhash_decode_prepare(const halfhash_model *model,
                                                                bool cosine, bool refines,
                                                                uint32_t cpu, core_arena *memory);

/* The bytes of `work` for the calls below. It must be aligned as the pieces of an arena are. */
HALFHASH_INTERNAL size_t halfhash_decode_work_size(const halfhash_model *model);

/* The code and the norms to store for a finite row. */
HALFHASH_INTERNAL void halfhash_decode_refine(const decode_decoder *decoder, const uint8_t *row,
                                              encode_type type, uint8_t *code, uint8_t *norms,
                                              void *work);

/* The norms that make a ready code stand for its own reconstruction. */
HALFHASH_INTERNAL void halfhash_decode_norms(const decode_decoder *decoder, const uint8_t *code,
                                             uint8_t *norms);

/* Keeps a finite query's weights in `work`, and writes the code by which to choose cells and rows.
 */
HALFHASH_INTERNAL void halfhash_decode_query(const decode_decoder *decoder, const uint8_t *row,
                                             encode_type type, uint8_t *code, void *work);

/* For the query in `work`, scores[i] rises with the distance to row rows[i]. None is NaN, whatever
 * the norms hold. */
HALFHASH_INTERNAL void halfhash_decode_score(const decode_decoder *decoder, const void *work,
                                             const uint8_t *codes, const uint8_t *norms,
                                             const uint32_t *rows, size_t count, float *scores);

/* The Euclidean or cosine distance that a score stands for. */
HALFHASH_INTERNAL float halfhash_decode_distance(const decode_decoder *decoder, const void *work,
                                                 float score);

#endif
