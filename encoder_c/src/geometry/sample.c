/* The homography of four random matches, in closed form. */
#include "fit.h"

/* Twice the signed area of a triangle. */
static inline float geometry_area(const halfhash_point *p, const halfhash_point *q,
                                  const halfhash_point *r) {
    return (q->x - p->x) * (r->y - p->y) - (q->y - p->y) * (r->x - p->x);
}

/* Area i is that of the triangle without point i. */
static inline void geometry_areas(const halfhash_point *p, float *areas) {
    areas[0] = geometry_area(&p[1], &p[2], &p[3]);
    areas[1] = geometry_area(&p[0], &p[2], &p[3]);
    areas[2] = geometry_area(&p[0], &p[1], &p[3]);
    areas[3] = geometry_area(&p[0], &p[1], &p[2]);
}

/* Whether some point is within about `threshold` of the line through two others. */
static bool geometry_is_thin(const halfhash_point *p, const float *areas, float threshold) {
    bool is_thin = false;
    for (size_t i = 0; i < GEOMETRY_SAMPLE; i++) {
        const halfhash_point *q = &p[(i + 1) % 4], *r = &p[(i + 2) % 4], *s = &p[(i + 3) % 4];
        const float sides = geometry_squared_distance(q, r) + geometry_squared_distance(q, s);
        is_thin |= 2 * areas[i] * areas[i] < threshold * threshold * sides;
    }
    return is_thin;
}

/* A homography scales a triangle's area by a constant over the depths of its corners. So the depth
 * of point i is in proportion to the scale of the triangle without it, and the rest is linear. */
static void geometry_solve_sample(const halfhash_point *a, const halfhash_point *b,
                                  const float *areas_a, const float *areas_b,
                                  geometry_model *model) {
    const float unit = areas_a[0] / areas_b[0], inverse = 1 / areas_a[3];
    const float depth_1 = unit * areas_b[1] / areas_a[1], depth_2 = unit * areas_b[2] / areas_a[2];
    const float image_1[3] = {depth_1 * (b[1].x - b[0].x), depth_1 * (b[1].y - b[0].y),
                              depth_1 - 1};
    const float image_2[3] = {depth_2 * (b[2].x - b[0].x), depth_2 * (b[2].y - b[0].y),
                              depth_2 - 1};
    for (size_t row = 0; row < 3; row++) {
        float *h = model->h + 3 * row;
        h[0] = (image_1[row] * (a[2].y - a[0].y) - image_2[row] * (a[1].y - a[0].y)) * inverse;
        h[1] = (image_2[row] * (a[1].x - a[0].x) - image_1[row] * (a[2].x - a[0].x)) * inverse;
        h[2] = row == 2 ? 1.0f : 0.0f;
    }
    model->from.x = a[0].x, model->from.y = a[0].y, model->to.x = b[0].x, model->to.y = b[0].y;
}

/* False for a sample that is mirrored, folded or thin, as most with an outlier are. */
static bool geometry_sample(geometry_fit *fit, geometry_model *model) {
    halfhash_point a[GEOMETRY_SAMPLE], b[GEOMETRY_SAMPLE];
    float areas_a[GEOMETRY_SAMPLE], areas_b[GEOMETRY_SAMPLE];
    for (size_t i = 0; i < GEOMETRY_SAMPLE; i++)
        geometry_get_match(fit, core_random(&fit->random, (uint32_t)fit->count), &a[i], &b[i]);
    geometry_areas(a, areas_a);
    geometry_areas(b, areas_b);
    /* One branch, since each of four would be a coin toss. */
    size_t n_alike = 0;
    for (size_t i = 0; i < GEOMETRY_SAMPLE; i++)
        n_alike += areas_a[i] * areas_b[i] > 0;
    if (n_alike < GEOMETRY_SAMPLE || geometry_is_thin(b, areas_b, fit->threshold))
        return false;
    geometry_solve_sample(a, b, areas_a, areas_b, model);
    return true;
}
