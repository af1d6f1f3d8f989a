/* Turns the detector's maxima into candidates, and keeps the strongest in a bounded list. */
#include "workspace.h"

enum {
    KEYPOINTS_LEAST_LOG = 144, /* of a response. Below it lie a flat image's rounding errors. */
    KEYPOINTS_MAX_SHIFT = 48   /* subpixels */
};

/* Coarser levels are favoured, since they survive blur and distance. */
static uint32_t keypoints_level_bonus(size_t level) { return 3 * (uint32_t)level; }

/* A response must be above this to have a key above the cut. */
static int32_t keypoints_threshold(const keypoints_workspace *work, size_t level) {
    const uint32_t bonus = keypoints_level_bonus(level);
    if (work->cut < KEYPOINTS_LEAST_LOG + bonus)
        return (int32_t)keypoints_exp(KEYPOINTS_LEAST_LOG) - 1;
    return (int32_t)keypoints_exp(work->cut + 1 - bonus) - 1;
}

static void keypoints_clear_counts(keypoints_workspace *work) {
    uint32_t *counts = work->counts;
    for (size_t key = 0; key < KEYPOINTS_KEYS; key++)
        counts[key] = 0;
}

static void keypoints_start_candidates(keypoints_workspace *work) {
    work->n_candidates = work->n_above_cut = 0;
    work->cut = 0;
    keypoints_clear_counts(work);
}

/* Keeps the strongest `max_candidates`, in their order. Among equals the first stay, so the result
 * does not depend on when this is called. */
static void keypoints_drop_weakest(keypoints_workspace *work) {
    if (work->n_candidates <= work->max_candidates)
        return;
    keypoints_candidate *from = work->candidates, *to = from, *end = from + work->n_candidates;
    const uint32_t cut = work->cut;
    for (size_t ties = work->max_candidates - work->n_above_cut; from < end; from++) {
        const uint32_t key = from->key, is_tie = (key == cut) & (ties > 0);
        const uint64_t head = core_u64_at((const uint8_t *)from, 0);
        const uint32_t tail = core_u32_at((const uint8_t *)from, 2);
        /* In two words, since a struct assignment may call memcpy. */
        core_copy_bytes(to, &head, 8);
        core_copy_bytes((uint8_t *)to + 8, &tail, 4);
        ties -= is_tie;
        to += is_tie | (key > cut);
    }
    work->n_candidates = work->max_candidates;
}

static int8_t keypoints_shift(int32_t numerator, int32_t denominator) {
    const int32_t shift = numerator * (KEYPOINTS_SUBPIXELS / 2) / denominator;
    return (int8_t)(shift < -KEYPOINTS_MAX_SHIFT  ? -KEYPOINTS_MAX_SHIFT
                    : shift > KEYPOINTS_MAX_SHIFT ? KEYPOINTS_MAX_SHIFT
                                                  : shift);
}

/* The peak of the quadric through 3 x 3 responses, each of a magnitude below 2^28. */
static void keypoints_refine(const int32_t *above, const int32_t *middle, const int32_t *below,
                             keypoints_candidate *candidate) {
    int32_t xx = 2 * middle[0] - middle[-1] - middle[1], yy = 2 * middle[0] - above[0] - below[0];
    int32_t xy = (above[1] - above[-1] + below[-1] - below[1]) >> 2;
    /* Neither slope is above its curvature, so 12 bits keep every product below 2^30. */
    const int excess = keypoints_top_bit((uint32_t)(xx | yy | (xy < 0 ? -xy : xy) | 2048)) - 11;
    const int32_t gx = (middle[1] - middle[-1]) >> excess, gy = (below[0] - above[0]) >> excess;
    xx = (xx >> excess) + 1, yy = (yy >> excess) + 1, xy >>= excess;
    if (xx * yy <= xy * xy) /* The quadric has no peak, so each axis takes its own parabola. */
        xy = 0;
    candidate->dx = keypoints_shift(yy * gx - xy * gy, xx * yy - xy * xy);
    candidate->dy = keypoints_shift(xx * gy - xy * gx, xx * yy - xy * xy);
}

static bool keypoints_is_masked(const keypoints_workspace *work, const keypoints_candidate *at) {
    const keypoints_level *level = &work->levels[at->level];
    const size_t x = keypoints_in_image(level, at->x, at->dx) >> 8;
    const size_t y = keypoints_in_image(level, at->y, at->dy) >> 8;
    const halfhash_image *mask = work->mask;
    return !((const uint8_t *)mask->pixels)[y * (mask->stride ? mask->stride : mask->width) + x];
}

/* Adds the maxima of line y of a level, given the responses of that line and its neighbours. */
static void keypoints_add_candidates(keypoints_workspace *work, size_t level, size_t y,
                                     const int32_t *above, const int32_t *middle,
                                     const int32_t *below) {
    const size_t width = work->levels[level].width;
    if (work->n_candidates + width / 2 > work->candidate_room)
        keypoints_drop_weakest(work);
    const size_t count =
        work->kernels.find_maxima(above, middle, below, KEYPOINTS_BORDER, width - KEYPOINTS_BORDER,
                                  keypoints_threshold(work, level), work->columns);
    const uint32_t bonus = keypoints_level_bonus(level);
    uint32_t *counts = work->counts;
    keypoints_candidate *first = work->candidates + work->n_candidates, *next = first;
    for (size_t i = 0; i < count; i++) {
        const uint16_t x = work->columns[i];
        next->x = x, next->y = (uint16_t)y, next->level = (uint16_t)level;
        next->key = (uint16_t)(keypoints_log((uint32_t)middle[x]) + bonus);
        keypoints_refine(above + x, middle + x, below + x, next);
        if (!work->mask || !keypoints_is_masked(work, next))
            counts[next++->key]++;
    }
    work->n_above_cut += (size_t)(next - first);
    work->n_candidates += (size_t)(next - first);
    while (work->n_above_cut >= work->max_candidates)
        work->n_above_cut -= counts[++work->cut];
}
