/* Stores the matches, and measures them against a model. */
#include "fit.h"

static void geometry_get_match(const geometry_fit *fit, size_t at, halfhash_point *a,
                               halfhash_point *b) {
    const geometry_block *block = &fit->blocks[at / GEOMETRY_BLOCK];
    const size_t lane = at % GEOMETRY_BLOCK;
    a->x = block->x[lane], a->y = block->y[lane], b->x = block->u[lane], b->y = block->v[lane];
}

static void geometry_set_match(geometry_fit *fit, size_t at, const halfhash_point *a,
                               const halfhash_point *b) {
    geometry_block *block = &fit->blocks[at / GEOMETRY_BLOCK];
    const size_t lane = at % GEOMETRY_BLOCK;
    block->x[lane] = a->x, block->y[lane] = a->y, block->u[lane] = b->x, block->v[lane] = b->y;
}

/* Shuffling makes any run of blocks a fair sample, however the caller sorted the matches. */
static void geometry_load(geometry_fit *fit, const halfhash_point *a, const halfhash_point *b) {
    for (size_t at = 0; at < fit->count; at++) {
        const size_t other = core_random(&fit->random, (uint32_t)at + 1);
        if (other != at) {
            halfhash_point from, to;
            geometry_get_match(fit, other, &from, &to);
            geometry_set_match(fit, at, &from, &to);
        }
        geometry_set_match(fit, other, &a[at], &b[at]);
    }
    /* The last block is filled with matches that no model fits. */
    halfhash_point remote;
    remote.x = remote.y = 1e30f;
    for (size_t at = fit->count; at % GEOMETRY_BLOCK; at++)
        geometry_set_match(fit, at, a, &remote);
}

/* Whether the model puts (x, y) in front of the camera, and within `radius` of (u, v). Both sides
 * are multiplied by the depth, which saves a division. Overflow gives false. */
static inline bool geometry_is_within(const geometry_model *model, float x, float y, float u,
                                      float v, float radius) {
    const float *h = model->h;
    x -= model->from.x, y -= model->from.y;
    const float depth = h[6] * x + h[7] * y + 1, reach = radius * depth;
    const float du = h[0] * x + h[1] * y + h[2] - (u - model->to.x) * depth;
    const float dv = h[3] * x + h[4] * y + h[5] - (v - model->to.y) * depth;
    return du * du + dv * dv < reach * geometry_abs(reach);
}

/* The matches within `radius`, or 0 as soon as they fall clearly short of this share of all. */
static size_t geometry_count_inliers(geometry_fit *fit, const geometry_model *model, float radius,
                                     float share) {
    /* A fixed start could be poor in inliers, and so fail every good model. */
    size_t at = core_random(&fit->random, (uint32_t)fit->n_blocks);
    uint32_t count = 0;
    for (uint32_t seen = 1; seen <= fit->n_blocks; seen++) {
        const geometry_block *block = &fit->blocks[at];
        for (size_t i = 0; i < GEOMETRY_BLOCK; i++)
            count += geometry_is_within(model, block->x[i], block->y[i], block->u[i], block->v[i],
                                        radius);
        if ((float)(count + 2) < share * (float)(GEOMETRY_BLOCK * seen))
            return 0;
        at = at + 1 < fit->n_blocks ? at + 1 : 0;
    }
    return count;
}

/* Gathers up to `limit` matches within `radius`. In place of a weight, each has its squared error
 * over the squared radius. */
static void geometry_gather(geometry_fit *fit, const geometry_model *model, float radius,
                            size_t limit) {
    const float reach = 1 / (radius * radius);
    size_t count = 0;
    limit = core_min_size(limit, fit->capacity);
    for (size_t at = 0; at < fit->n_blocks && count < limit; at++) {
        const geometry_block *block = &fit->blocks[at];
        uint32_t is_within[GEOMETRY_BLOCK], lanes[GEOMETRY_BLOCK], n_lanes = 0;
        for (size_t i = 0; i < GEOMETRY_BLOCK; i++)
            is_within[i] = geometry_is_within(model, block->x[i], block->y[i], block->u[i],
                                              block->v[i], radius);
        for (uint32_t i = 0; i < GEOMETRY_BLOCK; i++)
            lanes[n_lanes] = i, n_lanes += is_within[i];
        for (size_t i = 0; i < n_lanes && count < limit; i++) {
            geometry_pair *pair = &fit->pairs[count++];
            const size_t lane = lanes[i];
            pair->from.x = block->x[lane] - model->from.x;
            pair->from.y = block->y[lane] - model->from.y;
            pair->to.x = block->u[lane] - model->to.x;
            pair->to.y = block->v[lane] - model->to.y;
            halfhash_point mapped;
            geometry_map(model->h, pair->from.x, pair->from.y, &mapped);
            pair->weight = reach * geometry_squared_distance(&mapped, &pair->to);
        }
    }
    fit->n_pairs = count;
}
