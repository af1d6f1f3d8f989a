/* The state of a robust fit. */
#ifndef HALFHASH_GEOMETRY_FIT_H
#define HALFHASH_GEOMETRY_FIT_H

#include "../core/numbers.h"
#include "homography.h"

enum { GEOMETRY_BLOCK = 16, GEOMETRY_SAMPLE = 4 };

/* One array for each coordinate, so that compilers vectorise a loop over a block. */
typedef struct {
    float x[GEOMETRY_BLOCK], y[GEOMETRY_BLOCK]; /* in a */
    float u[GEOMETRY_BLOCK], v[GEOMETRY_BLOCK]; /* in b */
} geometry_block;

/* `h` takes offsets from `from` to offsets from `to`. Both lie among the inliers, so precision does
 * not depend on where those are, or on how far away the outliers are. */
typedef struct {
    float h[9];
    halfhash_point from, to;
} geometry_model;

typedef struct {
    geometry_block *blocks; /* the matches, shuffled */
    size_t count, n_blocks;
    geometry_pair *pairs; /* the matches that were last gathered */
    size_t n_pairs, capacity;
    float threshold;
    size_t min_inliers; /* Fewer could agree by chance. */
    uint32_t random;
} geometry_fit;

#endif
