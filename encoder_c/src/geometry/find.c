/* Robust fitting: random samples, of which the promising ones are optimised. */
#include "../core/arena.h"
#include "fit.h"

/* A least-squares sum of more pairs would lose to rounding what it gained. */
#define GEOMETRY_MAX_PAIRS ((size_t)(UINT32_C(1) << 17))
/* This keeps the cost linear when many candidates are degenerate. */
enum { GEOMETRY_MAX_OPTIMISED = 200 };

/* Enough to expect 7 samples of inliers alone, so that there is none in 1 call of 1,000. A
 * handful of matches gets more, since few of its samples may be well spread. */
static uint32_t geometry_samples_needed(const geometry_fit *fit, size_t n_inliers) {
    const float all = geometry_square(geometry_square((float)fit->count));
    const float needed = 20 + 1000 / (float)fit->count + 7 * all / geometry_arrangements(n_inliers);
    return needed < (float)GEOMETRY_MAX_SAMPLES ? (uint32_t)needed : (uint32_t)GEOMETRY_MAX_SAMPLES;
}

/* The inliers, each counted for less as its error grows. It needs them gathered. */
static float geometry_score(const geometry_fit *fit, size_t n_inliers) {
    float sum = 0;
    for (size_t at = 0; at < fit->n_pairs; at++)
        sum += geometry_square(1 - fit->pairs[at].weight);
    return sum * (float)n_inliers / (float)fit->n_pairs;
}

static bool geometry_search(geometry_fit *fit, geometry_model *best) {
    float best_score = 0;
    size_t to_beat = fit->min_inliers - 1, n_optimised = 0;
    /* Below this share of inliers, a good sample is not to be expected. */
    float share = 0.08f;
    uint32_t n_samples = geometry_samples_needed(fit, fit->min_inliers);
    for (uint32_t i = 0; i < n_samples && n_optimised < GEOMETRY_MAX_OPTIMISED; i++) {
        geometry_model model;
        if (!geometry_sample(fit, &model))
            continue;
        /* Noise in a good sample often costs its model half the inliers. Where they are few, it
         * cannot spare them, so the radius is generous until there is a model to beat. */
        const bool is_first = best_score == 0;
        const float radius = is_first ? 3 * fit->threshold : fit->threshold;
        const size_t n_rough = geometry_count_inliers(fit, &model, radius, 0.4f * share);
        if (n_rough <= to_beat)
            continue;
        n_optimised++;
        geometry_optimise(fit, &model);
        const size_t n_inliers = geometry_count_inliers(fit, &model, fit->threshold, 0);
        geometry_gather(fit, &model, fit->threshold, fit->count);
        if (!geometry_has_support(fit))
            continue;
        to_beat = is_first ? to_beat : n_rough;
        const float score = geometry_score(fit, n_inliers);
        if (score > best_score) {
            core_copy_bytes(best, &model, sizeof model);
            best_score = score;
            n_samples = geometry_samples_needed(fit, n_inliers);
            if (share * (float)fit->count < (float)n_inliers)
                share = (float)n_inliers / (float)fit->count;
        }
    }
    return best_score > 0;
}

/* Polishing can draw a doubtful model into a degenerate one, so its support is checked again. */
static bool geometry_find(geometry_fit *fit, geometry_model *model) {
    fit->min_inliers = geometry_min_inliers(fit);
    if (!geometry_search(fit, model))
        return false;
    geometry_polish(fit, model);
    geometry_gather(fit, model, fit->threshold, fit->count);
    const float *h = model->h;
    const float area_scale =
        (h[0] - h[6] * h[2]) * (h[4] - h[7] * h[5]) - (h[1] - h[7] * h[2]) * (h[3] - h[6] * h[5]);
    return area_scale > 0 && geometry_has_support(fit);
}

static void geometry_lay_out(geometry_fit *fit, size_t count, core_arena *arena) {
    fit->count = count, fit->n_blocks = (count + GEOMETRY_BLOCK - 1) / GEOMETRY_BLOCK;
    fit->capacity = core_min_size(count, GEOMETRY_MAX_PAIRS);
    fit->blocks = (geometry_block *)core_arena_take(arena, fit->n_blocks * sizeof *fit->blocks);
    fit->pairs = (geometry_pair *)core_arena_take(arena, fit->capacity * sizeof *fit->pairs);
}

size_t halfhash_find_homography_size(size_t count) {
    if (CORE_HAS_SMALL_SIZES || count > HALFHASH_MAX_POINTS)
        return 0;
    geometry_fit fit;
    core_arena arena = {NULL, 0};
    geometry_lay_out(&fit, count, &arena);
    return core_arena_size(&arena);
}

int halfhash_find_homography(const halfhash_point *a, const halfhash_point *b, size_t count,
                             float threshold, float homography[9], uint8_t *inliers,
                             size_t *n_inliers, void *memory, size_t size) {
    if (n_inliers)
        *n_inliers = 0;
    if ((count && (!a || !b)) || !geometry_is_positive(threshold) || !homography || !n_inliers)
        return HALFHASH_ERROR_ARGUMENT;
    const int status = core_check_memory(memory, size, halfhash_find_homography_size(count));
    if (status != HALFHASH_OK)
        return status;
    if (!geometry_are_finite(a, 2 * count) || !geometry_are_finite(b, 2 * count))
        return HALFHASH_ERROR_NOT_FINITE;
    core_fill_bytes(homography, 0, 9 * sizeof *homography);
    core_fill_bytes(inliers, 0, inliers ? count : 0);
    if (count < GEOMETRY_SAMPLE)
        return HALFHASH_OK;

    geometry_fit fit;
    geometry_model model;
    core_arena arena = {core_align(memory), 0};
    geometry_lay_out(&fit, count, &arena);
    fit.threshold = threshold, fit.random = 0;
    geometry_load(&fit, a, b);
    if (!geometry_find(&fit, &model))
        return HALFHASH_OK;

    for (size_t at = 0; at < count; at++) {
        const bool is_inlier =
            geometry_is_within(&model, a[at].x, a[at].y, b[at].x, b[at].y, threshold);
        *n_inliers += is_inlier;
        if (inliers)
            inliers[at] = is_inlier;
    }
    model.from.x *= -1, model.from.y *= -1, model.to.x *= -1, model.to.y *= -1;
    geometry_move_origins(model.h, &model.from, &model.to);
    core_copy_bytes(homography, model.h, sizeof model.h);
    return HALFHASH_OK;
}
