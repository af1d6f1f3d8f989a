/* The constants of describe_body.h. */
#ifndef HALFHASH_KEYPOINTS_DESCRIBE_H
#define HALFHASH_KEYPOINTS_DESCRIBE_H

#include "kernels.h"

enum {
    KEYPOINTS_PATCH = 11,     /* pixels along a side of the patch that gives the angle */
    KEYPOINTS_GRID = 13,      /* samples along a side of the grid that gives the row */
    KEYPOINTS_SPACING = 2150, /* between those samples, in 1024ths of a pixel */
    KEYPOINTS_REACH = 24,     /* No sample lies this many pixels from its keypoint. */
    /* The second harmonic's weight is 0.4, in units of 2^-15. Its sine term is measured along the
     * diagonals, and so needs a further factor of root 2. */
    KEYPOINTS_SECOND_COSINE = 13107,
    KEYPOINTS_SECOND_SINE = 18536
};

/* Of 32 directions, in units of 2^-15. */
static const int16_t keypoints_cosines[32] = {
    32767,  32138,  30274,  27246,  23170,  18205,  12540,  6393,   0,      -6393,  -12540,
    -18205, -23170, -27246, -30274, -32138, -32767, -32138, -30274, -27246, -23170, -18205,
    -12540, -6393,  0,      6393,   12540,  18205,  23170,  27246,  30274,  32138};

/* The weight of each gradient along a side in each of 4 cells, in units of 2^-15. A cell's weights
 * add up to less than 1. Those from its first cell to its last are not 0. */
static const int16_t keypoints_pooling[4][KEYPOINTS_GRID - 1] = {
    {5771, 9360, 6643, 3481, 0, 0, 0, 0, 0, 0, 0, 0},
    {0, 0, 3321, 6962, 10774, 7296, 3648, 0, 0, 0, 0, 0},
    {0, 0, 0, 0, 0, 3648, 7296, 10774, 6962, 3321, 0, 0},
    {0, 0, 0, 0, 0, 0, 0, 0, 3481, 6643, 9360, 5771}};

static inline int keypoints_first_cell(int i) { return i < 4 ? 0 : (i - 1) / 3; }
static inline int keypoints_last_cell(int i) { return i < 8 ? (i + 1) / 3 : 3; }

#endif
