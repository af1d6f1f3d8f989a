/* Ranks the candidates so that the best of them spread over the image.
 *
 * A grid of cells covers the image. A candidate's key falls with the contrast around its cell, and
 * again with the number of stronger candidates in the same cell. */
#include "workspace.h"

enum {
    KEYPOINTS_MAX_CELLS = 512,
    /* A strength is divided by its cell's contrast to a power, which is this many 16ths. */
    KEYPOINTS_CONTRAST_PENALTY = 18,
    /* It is then divided by its rank in its cell, counted from KEYPOINTS_FIRST_RANK, to a power. */
    KEYPOINTS_CROWDING_PENALTY = 20,
    KEYPOINTS_FIRST_RANK = 5,
    /* A key is below 500 before these penalties, so with this added it fits KEYPOINTS_KEYS. */
    KEYPOINTS_KEY_OFFSET = 448
};

/* The finest grid of nearly square cells. */
static void keypoints_choose_grid(keypoints_workspace *work) {
    const size_t width = work->image->width, height = work->image->height;
    size_t columns = 1, rows = 1;
    for (;;) {
        const bool is_wide = width * rows > height * columns;
        if ((columns + is_wide) * (rows + !is_wide) > KEYPOINTS_MAX_CELLS)
            break;
        columns += is_wide, rows += !is_wide;
    }
    work->grid_width = columns, work->grid_height = rows;
}

/* Puts each candidate in its cell, and returns the cells' mean contrast. A cell's contrast is the
 * sum of the square roots of its candidates' strengths: under 2^16 terms, each below 2^16. */
static uint32_t keypoints_sum_contrast(keypoints_workspace *work) {
    const size_t columns = work->grid_width, n_cells = columns * work->grid_height;
    uint32_t *cells = work->cells, mean = 0;
    for (size_t cell = 0; cell < n_cells; cell++)
        cells[cell] = 0;
    keypoints_candidate *at = work->candidates, *end = at + work->n_candidates;
    while (at < end) {
        const uint16_t index = at->level;
        const keypoints_level *level = &work->levels[index];
        /* Cells for each half pixel of this level, times 2^16. */
        const uint32_t across = (uint32_t)columns * 32768 / level->width;
        const uint32_t down = (uint32_t)work->grid_height * 32768 / level->height;
        for (; at < end && at->level == index; at++) {
            at->cell = (uint16_t)(((2u * at->y + 1) * down >> 16) * columns +
                                  ((2u * at->x + 1) * across >> 16));
            cells[at->cell] += keypoints_exp(at->key / 2u);
        }
    }
    for (size_t cell = 0; cell < n_cells; cell++)
        mean += cells[cell] / KEYPOINTS_MAX_CELLS;
    return mean;
}

/* The sum of a cell and its two neighbours along a row, with weights of 1, 2 and 1. */
static uint64_t keypoints_smooth_row(const uint32_t *row, size_t x, size_t columns) {
    return (uint64_t)row[x - (x > 0)] + 2 * (uint64_t)row[x] + row[x + (x + 1 < columns)];
}

static void keypoints_discount_contrast(keypoints_workspace *work) {
    /* A share of the mean keeps the noise of a plain area from counting as contrast. */
    const uint32_t floor = keypoints_sum_contrast(work) / 8 + 1;
    const size_t columns = work->grid_width, rows = work->grid_height;
    for (size_t y = 0; y < rows; y++) {
        const uint32_t *row = work->cells + y * columns;
        const uint32_t *above = y ? row - columns : row,
                       *below = y + 1 < rows ? row + columns : row;
        for (size_t x = 0; x < columns; x++) {
            const uint64_t sum = keypoints_smooth_row(above, x, columns) +
                                 2 * keypoints_smooth_row(row, x, columns) +
                                 keypoints_smooth_row(below, x, columns);
            work->penalties[y * columns + x] =
                (int16_t)(keypoints_log((uint32_t)(sum >> 4) + floor) * KEYPOINTS_CONTRAST_PENALTY /
                          16);
        }
    }
    for (size_t i = 0; i < work->n_candidates; i++) {
        keypoints_candidate *at = &work->candidates[i];
        const int32_t key = at->key + KEYPOINTS_KEY_OFFSET - work->penalties[at->cell];
        at->key = (uint16_t)(key > 0 ? key : 0);
    }
}

/* Leaves in work->counts the first rank of each key, with the strongest first. */
static void keypoints_find_ranks(keypoints_workspace *work) {
    uint32_t *counts = work->counts, rank = 0;
    keypoints_clear_counts(work);
    for (size_t i = 0, count = work->n_candidates; i < count; i++)
        counts[work->candidates[i].key]++;
    for (size_t key = KEYPOINTS_KEYS; key--;) {
        const uint32_t count = counts[key];
        counts[key] = rank;
        rank += count;
    }
}

static void keypoints_discount_crowding(keypoints_workspace *work) {
    keypoints_candidate *candidates = work->candidates;
    uint32_t *counts = work->counts, *order = work->order, *cells = work->cells;
    const size_t count = work->n_candidates;
    keypoints_find_ranks(work);
    for (size_t i = 0; i < count; i++)
        order[counts[candidates[i].key]++] = (uint32_t)i;
    for (size_t cell = 0; cell < KEYPOINTS_MAX_CELLS; cell++)
        cells[cell] = KEYPOINTS_FIRST_RANK;
    for (size_t i = 0; i < count; i++) {
        keypoints_candidate *at = &candidates[order[i]];
        const uint32_t penalty = keypoints_log(cells[at->cell]++) * KEYPOINTS_CROWDING_PENALTY / 16;
        at->key = (uint16_t)(at->key > penalty ? at->key - penalty : 0);
    }
}

/* Lists the best `most` candidates in work->order, in the order found, which suits the cache. Each
 * one's `cell` becomes its rank. The result is their number. */
static size_t keypoints_select(keypoints_workspace *work, size_t most) {
    keypoints_choose_grid(work);
    keypoints_discount_contrast(work);
    keypoints_discount_crowding(work);
    keypoints_find_ranks(work);
    keypoints_candidate *candidates = work->candidates;
    uint32_t *counts = work->counts, *order = work->order;
    size_t chosen = 0;
    for (size_t i = 0, count = work->n_candidates; i < count; i++) {
        const uint32_t rank = counts[candidates[i].key]++;
        candidates[i].cell = (uint16_t)rank;
        order[chosen] = (uint32_t)i;
        chosen += rank < most;
    }
    return chosen;
}
