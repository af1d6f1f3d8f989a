/* The state of one search of a frame. Its arrays lie in the caller's working memory.
 *
 * A feature is a keypoint of the frame, and "keypoint" is kept for a picture's. Points are scaled
 * so that an image's longer side runs from -1 to 1, about its centre. */
#ifndef HALFHASH_GALLERY_FRAME_H
#define HALFHASH_GALLERY_FRAME_H

#include "../geometry/homography.h"
#include "../keypoints/stages.h"
#include "gallery.h"
#include "stages.h"

enum {
    GALLERY_FRAME_KEYPOINTS = 1000,
    /* Levels of the pyramid with a longer side than these give no keypoints. A picture's limit is
     * the lower, since a picture seldom fills a frame. */
    GALLERY_FRAME_SIDE = 600,
    GALLERY_PICTURE_SIDE = 300,
    GALLERY_LEVELS = 8,
    GALLERY_GRID = 32,        /* cells along the frame's longer side */
    GALLERY_QUERY_BLOCK = 16, /* features for one search of the index */
    GALLERY_NEIGHBOURS = 3,   /* votes of a feature */
    GALLERY_MAX_VOTES = 128,  /* that count for one picture */
    GALLERY_NO_VOTE = 0x7FFF
};

typedef struct {
    halfhash_point at;
    uint8_t angle; /* in 256ths of a turn */
    uint8_t level; /* of the pyramid, from the finest that gave keypoints */
    uint16_t code; /* its number among the extractor's results */
} gallery_feature;

/* A picture's or a frame's half sides, and the size of a pixel on its finest level. */
typedef struct {
    float half_width, half_height, pixel;
} gallery_extent;

/* A frame's feature whose code is near that of a picture's keypoint. */
typedef struct {
    uint32_t place;
    uint16_t feature, next; /* The votes for a picture are a chain. */
    float weight;
} gallery_vote;

/* The turn and the scale that a vote implies. The pair of the same number holds its points. */
typedef struct {
    float cos, sin;       /* times the scale */
    uint8_t angle, level; /* the frame's minus the picture's */
    float weight, support;
} gallery_change;

/* A keypoint of the picture and a feature of the frame. The pair of the same number holds their
 * points. */
typedef struct {
    uint16_t keypoint, feature;
    float closeness; /* from 0 at the edge of the circle that was searched, to 1 at its centre */
    float evidence;
} gallery_match;

typedef struct {
    size_t picture;
    float score; /* of its votes, and once it is verified of its matches */
    size_t inliers;
    float homography[9];
    halfhash_point centre; /* of the keypoints that agree, in the picture */
} gallery_candidate;

typedef struct {
    const halfhash_gallery *gallery;
    /* The extractor's results, which last through the call. */
    halfhash_keypoints found;
    float distance_scale; /* Distances count as if codes had 128 bits. */
    size_t first_level;
    uint32_t side;
    gallery_extent extent;
    /* The extractor's memory. Once it has finished, the arrays below reuse that memory. */
    void *extracting;
    size_t extracting_size;

    gallery_feature *features; /* in the order of the grid's cells */
    uint16_t *cell_starts;
    uint16_t *links;  /* for each of `found` its feature, and later for each feature its match */
    uint8_t *claimed; /* whether a feature belongs to a sighting */
    gallery_candidate *candidates;
    size_t n_candidates;

    /* Searching the index, and voting. */
    void *searching;
    size_t searching_size;
    int64_t *ids;
    float *distances;
    gallery_vote *votes;
    uint16_t *heads; /* the first vote of each picture's chain */
    gallery_change *changes;

    /* One picture's keypoints, and their matches. */
    gallery_feature *keypoints;
    uint32_t *rows;
    uint8_t *codes;
    size_t n_keypoints;
    float searched_area; /* of all their circles */
    gallery_match *matches;
    geometry_pair *pairs;
    /* The input and the output of the index's keep_near kernel, which scoring calls. */
    uint8_t *query;
    uint32_t *keys;
} gallery_frame;

/* A pixel's size on each level. */
static const float gallery_level_scales[GALLERY_LEVELS] = {
    1, 1.5f, 2.25f, 3.375f, 5.0625f, 7.59375f, 11.390625f, 17.0859375f};

static inline float gallery_min(float a, float b) { return a < b ? a : b; }
static inline float gallery_max(float a, float b) { return a < b ? b : a; }

/* Within 0.002, from two parabolas. */
static inline float gallery_sin(uint8_t angle) {
    const float x = (float)(128 - angle) / 128, rough = 4 * x * (1 - geometry_abs(x));
    return rough * (0.775f + 0.225f * geometry_abs(rough));
}

static inline float gallery_cos(uint8_t angle) { return gallery_sin((uint8_t)(angle + 64)); }

static inline size_t gallery_code_bytes(const gallery_frame *frame) {
    return frame->gallery->index->shape.n_bytes;
}

static inline bool gallery_angles_agree(int a, int b, int tolerance) {
    return (uint8_t)(a - b + tolerance) <= 2 * tolerance;
}

#endif
