/* Improves a model by reweighted least squares on the matches near it. */
#include "fit.h"

/* More would add little to a candidate, and the best is polished on all. */
enum { GEOMETRY_LOCAL_PAIRS = 64 };
enum { GEOMETRY_SCALES = 6, GEOMETRY_SCALE_PAIRS = 256 };

/* Makes `h` take offsets from `from` to offsets from `to`, with its last entry 1 if it can be. */
static void geometry_move_origins(float *h, const halfhash_point *from, const halfhash_point *to) {
    for (size_t row = 0; row < 3; row++)
        h[3 * row + 2] += h[3 * row] * from->x + h[3 * row + 1] * from->y;
    for (size_t column = 0; column < 3; column++)
        h[column] -= to->x * h[6 + column], h[3 + column] -= to->y * h[6 + column];
    const float last = geometry_abs(h[8]) > 1e-12f ? h[8] : 1;
    for (size_t i = 0; i < 9; i++)
        h[i] /= last;
}

/* Moves `origin` by as much of `step` as rounding allows, and makes `step` say how much. */
static void geometry_advance(halfhash_point *origin, halfhash_point *step) {
    const float x = origin->x, y = origin->y;
    origin->x += step->x, origin->y += step->y;
    step->x = origin->x - x, step->y = origin->y - y;
}

/* The normal equations are well conditioned only about the middle of the pairs. */
static void geometry_centre(geometry_fit *fit, geometry_model *model) {
    halfhash_point from, to;
    from.x = from.y = 0;
    for (size_t at = 0; at < fit->n_pairs; at++)
        from.x += fit->pairs[at].from.x, from.y += fit->pairs[at].from.y;
    from.x /= (float)fit->n_pairs, from.y /= (float)fit->n_pairs;
    geometry_map(model->h, from.x, from.y, &to);
    geometry_advance(&model->from, &from);
    geometry_advance(&model->to, &to);
    geometry_move_origins(model->h, &from, &to);
    for (size_t at = 0; at < fit->n_pairs; at++) {
        geometry_pair *pair = &fit->pairs[at];
        pair->from.x -= from.x, pair->from.y -= from.y, pair->to.x -= to.x, pair->to.y -= to.y;
    }
}

/* Cauchy's weight, tapered to 0 at the radius so that rounding cannot change a result by much. The
 * squared error and the squared scale are in units of the squared radius. */
static inline float geometry_weight(float error, float scale) {
    return geometry_square(1 - error) * scale / (scale + error);
}

/* One step on the gathered pairs. If they fix no homography, the model stays as it is. */
static void geometry_refit(geometry_fit *fit, geometry_model *model, float scale) {
    if (fit->n_pairs < GEOMETRY_SAMPLE)
        return;
    for (size_t at = 0; at < fit->n_pairs; at++)
        fit->pairs[at].weight = geometry_weight(fit->pairs[at].weight, scale);
    geometry_centre(fit, model);
    halfhash_geometry_refine(model->h, fit->pairs, fit->n_pairs, 0);
}

/* A sample's model is right only near its points, so the radius starts wide and shrinks. */
static void geometry_optimise(geometry_fit *fit, geometry_model *model) {
    static const float radii[] = {6, 4, 3, 2, 1.5f};
    for (size_t step = 0; step < sizeof radii / sizeof *radii; step++) {
        geometry_gather(fit, model, radii[step] * fit->threshold, GEOMETRY_LOCAL_PAIRS);
        geometry_refit(fit, model, 0.25f);
    }
}

/* 1 / variance of a fit with this scale, by Huber's sandwich formula. It is cut where few pairs
 * carry the weight, since a homography can make their errors small whatever the noise. */
static float geometry_precision(const geometry_fit *fit, float scale) {
    float slope = 0, spread = 1e-12f, total = 1e-12f;
    for (size_t at = 0; at < core_min_size(fit->n_pairs, GEOMETRY_SCALE_PAIRS); at++) {
        const float error = fit->pairs[at].weight, cauchy = scale / (scale + error);
        const float weight = geometry_weight(error, scale);
        slope += cauchy * (weight - 2 * error * (1 - error));
        spread += weight * weight * error, total += weight;
    }
    return slope > 0 ? slope * slope / spread * total / (total + 30) : 0;
}

/* Gaussian noise is best served by even weights, and keypoints' long-tailed errors by steep ones.
 * The result is a mean of several scales, which the most precise all but decides. */
static float geometry_best_scale(const geometry_fit *fit) {
    float precisions[GEOMETRY_SCALES], best = 1e-12f, total = 1e-12f, sum = 1e-12f, scale = 1;
    for (size_t i = 0; i < GEOMETRY_SCALES; i++, scale /= 4) {
        precisions[i] = geometry_precision(fit, scale);
        best = precisions[i] > best ? precisions[i] : best;
    }
    scale = 1;
    for (size_t i = 0; i < GEOMETRY_SCALES; i++, scale /= 4) {
        float vote = precisions[i] / best;
        for (size_t squarings = 0; squarings < 5; squarings++)
            vote *= vote;
        total += vote, sum += vote * scale;
    }
    return sum / total;
}

/* The radius is well beyond the threshold, so that one set too low costs little accuracy. */
static void geometry_polish(geometry_fit *fit, geometry_model *model) {
    for (size_t step = 0; step < 4; step++) {
        geometry_gather(fit, model, 5 * fit->threshold, fit->count);
        geometry_refit(fit, model, geometry_best_scale(fit));
    }
}
