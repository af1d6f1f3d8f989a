/* The state of one call to halfhash_extract. Its arrays lie in the caller's working memory. */
#ifndef HALFHASH_KEYPOINTS_WORKSPACE_H
#define HALFHASH_KEYPOINTS_WORKSPACE_H

#include "kernels.h"

enum {
    KEYPOINTS_MIN_SIDE = 24,             /* of a level */
    KEYPOINTS_MAX_LEVELS = 15,           /* 8192 / 1.5^16 is below that side */
    KEYPOINTS_BORDER = 4,                /* pixels of a level that hold no keypoint, on each side */
    KEYPOINTS_PIXELS_PER_CANDIDATE = 64, /* An image keeps one candidate for this many pixels. */
    KEYPOINTS_KEYS = 1024 /* A key is a logarithm, with 16 steps for each doubling. */
};

typedef struct {
    uint32_t offset; /* of its first pixel in the pyramid */
    uint32_t scale;  /* image pixels for each of its own, times 2^16 */
    uint16_t width, height;
} keypoints_level;

/* A maximum of the detector's response. */
typedef struct {
    uint16_t x, y; /* its pixel in its level */
    int8_t dx, dy; /* subpixels from that pixel's centre */
    uint16_t key;  /* its strength */
    uint16_t cell; /* in the grid that spreads the keypoints. Once they are selected, its rank. */
    uint16_t level;
} keypoints_candidate;

typedef struct {
    keypoints_kernels kernels;
    const halfhash_image *image, *mask;

    keypoints_level levels[KEYPOINTS_MAX_LEVELS];
    size_t n_levels;
    uint8_t *pyramid;

    /* A level is made and searched line by line. These hold the latest lines of each step. */
    uint8_t *line;
    int16_t *shrunk[KEYPOINTS_TAPS], *exact[3];
    int32_t *responses[3];
    uint16_t *columns;

    /* In the order found. Only the strongest `max_candidates` count, and there is room for more. */
    keypoints_candidate *candidates;
    size_t n_candidates, max_candidates, candidate_room;
    /* The key of the weakest that counts, and how many are stronger. Until then the cut is 0. */
    uint32_t cut;
    size_t n_above_cut;

    size_t grid_width, grid_height;
    uint32_t *counts; /* of the candidates with each key */
    uint32_t *cells, *order;
    int16_t *penalties;
    keypoints_batch *batch;
} keypoints_workspace;

/* About 16 log2(value): the number of the top bit, and then the four bits below it. */
static inline uint32_t keypoints_log(uint32_t value) {
    const int top = keypoints_top_bit(value);
    return 16 * (uint32_t)top + (value << (31 - top) >> 27 & 15);
}

/* The least value with that logarithm, for one from 64 to 511. */
static inline uint32_t keypoints_exp(uint32_t log) { return (16 + log % 16) << (log / 16 - 4); }

/* From a pixel of a level and subpixels, to 256ths of an image pixel from the image's edge. */
static inline uint32_t keypoints_in_image(const keypoints_level *level, uint32_t pixel,
                                          int32_t subpixels) {
    const uint32_t place =
        pixel * KEYPOINTS_SUBPIXELS + (uint32_t)(KEYPOINTS_SUBPIXELS / 2 + subpixels);
    return (uint32_t)((uint64_t)place * level->scale >> 14);
}

#endif
