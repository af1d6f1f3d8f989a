/* The two hot loops of choosing bits for Hamming ranking: find hard negatives, and score
 * candidates on triplets. All sums are of integers: every instruction set gives the same result. */
#ifndef HALFHASH_RANK_H
#define HALFHASH_RANK_H

#include "tile.h"

enum { RANK_MAX_WEIGHT = 255 };

/* The anchor should be nearer to the positive than to the negative. */
typedef struct {
    int32_t anchor, positive, negative, weight;
} rank_triplet;

/* Word w of row r's code is `words[w * n_rows + r]`. Its classes, in increasing order, are
 * `classes[starts[r]]` up to `classes[starts[r + 1]]`. */
typedef struct {
    const uint32_t *words;
    size_t n_words, n_rows;
    const int64_t *starts, *classes;
} rank_rows;

/* As for JSD, except that AVX-512 must have its vector popcount. */
cpu_isa rank_best_isa(void);

/* Writes `tile->runs * TILE_LANES` gains: the weight of the triplets in which a candidate separates
 * anchor and negative, minus that of those in which it separates anchor and positive. */
void rank_gains(cpu_isa isa, const bit_tile *tile, const rank_triplet *triplets, size_t n,
                int64_t *gains);

/* Of the `pool` rows from `first`, the first that is nearest to `anchor` among those that share
 * no class with it, or -1. */
int64_t rank_nearest(cpu_isa isa, const rank_rows *rows, size_t anchor, size_t first, size_t pool);

#endif
