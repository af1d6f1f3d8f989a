/* The geometry of a flat thing seen by a camera. docs/reference/geometry.md describes the methods.
 * A matrix is 9 floats, row by row. */
#ifndef HALFHASH_GEOMETRY_H
#define HALFHASH_GEOMETRY_H

#include "halfhash.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In pixels, with their centres at whole numbers. */
typedef struct halfhash_point {
    float x;
    float y;
} halfhash_point;

#define HALFHASH_MAX_POINTS 10000000

/* The working memory for this many matches, or 0 if they are above HALFHASH_MAX_POINTS. */
HALFHASH_API size_t halfhash_find_homography_size(size_t count);

/* Fits the homography that takes the most points of `a` to within `threshold` of their matches in
 * `b`. 3 pixels suits keypoints. `inliers` gets 1 or 0 for each match, and may be NULL.
 *
 * If there is no homography, the call succeeds and all its results are 0. A point with NaN or
 * infinity gives HALFHASH_ERROR_NOT_FINITE. */
HALFHASH_API int halfhash_find_homography(const halfhash_point *a, const halfhash_point *b,
                                          size_t count, float threshold, float homography[9],
                                          uint8_t *inliers, size_t *n_inliers, void *memory,
                                          size_t size);

/* Where a picture of `width` by `height` pixels is, given the homography from its pixels to a
 * frame's. Its point p is at rotation * p + translation for the camera, in the unit of
 * `real_width`. The picture's origin is its centre. Its axes, like the camera's, run to the right,
 * down, and away from the viewer.
 *
 * `camera_matrix` is {fx, skew, cx, 0, fy, cy, 0, 0, 1}, in the frame's pixels. Another form gives
 * HALFHASH_ERROR_ARGUMENT, as does a homography that mirrors, folds or flattens the picture. */
HALFHASH_API int halfhash_pose(const float homography[9], size_t width, size_t height,
                               const float camera_matrix[9], float real_width, float rotation[9],
                               float translation[3]);

#ifdef __cplusplus
}
#endif

#endif
