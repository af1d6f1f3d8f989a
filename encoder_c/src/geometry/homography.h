/* Homographies, as other modules use them. It is not public.
 *
 * A homography is 9 floats, row by row. Here the last is 1, and points on both sides are scaled to
 * lie about -1 to 1, so that float32 has the precision for a fit. */
#ifndef HALFHASH_GEOMETRY_HOMOGRAPHY_H
#define HALFHASH_GEOMETRY_HOMOGRAPHY_H

#include "../../include/halfhash_geometry.h"
#include "numbers.h"

typedef struct {
    halfhash_point from, to;
    float weight; /* 1 / variance of `to` */
} geometry_pair;

static inline float geometry_squared_distance(const halfhash_point *p, const halfhash_point *q) {
    return geometry_square(p->x - q->x) + geometry_square(p->y - q->y);
}

/* It is above 0 for a point in front of the camera. */
static inline float geometry_depth(const float *h, float x, float y) {
    return h[6] * x + h[7] * y + h[8];
}

static inline void geometry_map(const float *h, float x, float y, halfhash_point *to) {
    const float scale = 1 / geometry_depth(h, x, y);
    to->x = (h[0] * x + h[1] * y + h[2]) * scale;
    to->y = (h[3] * x + h[4] * y + h[5]) * scale;
}

/* One Gauss-Newton step on the weighted squared errors. A `stiffness` above 0 draws the result
 * toward a similarity, so that two pairs are enough: 1 suits a camera that faces a picture within
 * about 45 degrees. If the pairs do not fix a homography, the result is false and `h` is unchanged.
 */
HALFHASH_INTERNAL bool halfhash_geometry_refine(float *h, const geometry_pair *pairs, size_t count,
                                                float stiffness);

#endif
