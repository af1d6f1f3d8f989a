/* Whether a model's inliers are evidence of a homography. */
#include "fit.h"

enum { GEOMETRY_MAX_SAMPLES = 150000, GEOMETRY_LINES = 32, GEOMETRY_MAX_PLACES = 64 };

/* The ordered samples that this many matches hold. */
static float geometry_arrangements(size_t count) {
    const float n = (float)count;
    return n * (n - 1) * (n - 2) * (n - 3);
}

/* The area of the rectangle over which evenly spread points would lie as far apart as these. */
static float geometry_spread(const geometry_fit *fit) {
    float width = 0, height = 0;
    const size_t count = core_min_size(fit->count, 256);
    for (size_t at = 1; at < count; at++) {
        halfhash_point a, p, q;
        geometry_get_match(fit, at - 1, &a, &p);
        geometry_get_match(fit, at, &a, &q);
        width += geometry_abs(p.x - q.x), height += geometry_abs(p.y - q.y);
    }
    return 9 * width * height / geometry_square((float)(count - 1));
}

/* The fewest inliers that random matches would give in under 1 call of 100. Beyond its sample, a
 * model gets k inliers by chance with a probability below mean^k / k!. */
static size_t geometry_min_inliers(const geometry_fit *fit) {
    const float mean = (float)(fit->count - GEOMETRY_SAMPLE) * 3.1416f *
                       geometry_square(fit->threshold) / (geometry_spread(fit) + 1e-30f);
    const float n_samples = geometry_arrangements(fit->count) / 24;
    float expected =
        n_samples < (float)GEOMETRY_MAX_SAMPLES ? n_samples : (float)GEOMETRY_MAX_SAMPLES;
    /* k! > (k / e)^k, so a large mean needs no more than this, and the product cannot overflow. */
    if (mean > 32)
        return 3 * mean + 16 < (float)fit->count ? (size_t)(3 * mean + 16) : fit->count;
    size_t count = GEOMETRY_SAMPLE;
    while (count < fit->count && expected > 0.01f)
        expected *= mean / (float)(++count - GEOMETRY_SAMPLE);
    return count;
}

/* Whether the gathered pairs have this many points, and this many distinct places, away from the
 * line through p and q. */
static bool geometry_leave_line(const geometry_fit *fit, const halfhash_point *p,
                                const halfhash_point *q, size_t min_points, size_t min_places) {
    /* Any line will do through a repeated point. */
    const float dy = q->y - p->y, dx = q->x == p->x && dy == 0 ? 1 : q->x - p->x;
    const float apart = geometry_square(2 * fit->threshold), band = apart * (dx * dx + dy * dy);
    const halfhash_point *places[GEOMETRY_MAX_PLACES];
    size_t n_points = 0, n_places = 0;
    for (size_t at = 0; at < fit->n_pairs; at++) {
        const halfhash_point *r = &fit->pairs[at].to;
        if (!(geometry_square(dx * (r->y - p->y) - dy * (r->x - p->x)) > band))
            continue;
        bool is_new = n_places < min_places;
        for (size_t i = 0; is_new && i < n_places; i++)
            is_new = geometry_squared_distance(r, places[i]) > apart;
        if (is_new)
            places[n_places++] = r;
        if (++n_points >= min_points && n_places == min_places)
            return true;
    }
    return false;
}

/* However many inliers lie on one line or at one point, they do the work of at most three, and the
 * others must make up the number. If a line holds most of them, random pairs soon find it. Where
 * every match is an inlier, none was picked by chance, and four places are enough. */
static bool geometry_has_support(geometry_fit *fit) {
    const uint32_t count = (uint32_t)fit->n_pairs;
    const bool is_all = count == fit->count;
    const size_t needed = is_all ? (size_t)GEOMETRY_SAMPLE : fit->min_inliers;
    if (count < core_min_size(needed, fit->capacity))
        return false;
    const size_t n_places = core_min_size(core_max_size(needed - 3, 2), GEOMETRY_MAX_PLACES);
    for (size_t line = 0; line < GEOMETRY_LINES; line++) {
        const halfhash_point *p = &fit->pairs[core_random(&fit->random, count)].to;
        const halfhash_point *q = &fit->pairs[core_random(&fit->random, count)].to;
        if (!geometry_leave_line(fit, p, q, is_all ? 0 : count / 10, n_places))
            return false;
    }
    return true;
}
