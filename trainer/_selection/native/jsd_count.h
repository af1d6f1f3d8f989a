/* Counts the rows in which each candidate of a tile is 1.
 *
 * A count is a byte, modulo 256. It counts downwards, because a vector comparison gives -1 for
 * true. */
#ifndef HALFHASH_JSD_COUNT_H
#define HALFHASH_JSD_COUNT_H

#include "multiversion.h"

#include <string.h>

enum {
    TILE = TILE_RUNS * TILE_LANES,
    GROUP = 5, /* Rows counted in one pass. Their right sides stay in AVX2's 16 registers. */
    PREFETCH_DISTANCE = 16
};

INLINE void count_bytes(const bit_tile *tile, const int32_t *rows, int n,
                        const uint8_t *__restrict before, uint8_t *__restrict after) {
    const int8_t *left[GROUP], *right[GROUP];
    for (int r = 0; r < n; r++) {
        left[r] = tile->left_bytes + (size_t)rows[r] * TILE_LANES;
        right[r] = tile->right_bytes + (size_t)rows[r] * TILE_LANES;
    }
    for (size_t run = 0, runs = tile->runs; run < runs; run++)
        for (size_t lane = 0; lane < TILE_LANES; lane++) {
            uint8_t count = before[run * TILE_LANES + lane];
            for (int r = 0; r < n; r++)
                count += left[r][run] > right[r][lane] ? -1 : 0;
            after[run * TILE_LANES + lane] = count;
        }
}

/* The group is summed in 16 bits, so that it is narrowed once and not for each row. */
INLINE void count_words(const bit_tile *tile, const int32_t *rows, int n,
                        const uint8_t *__restrict before, uint8_t *__restrict after) {
    const int16_t *left[GROUP], *right[GROUP];
    for (int r = 0; r < n; r++) {
        left[r] = tile->left + (size_t)rows[r] * TILE_LANES;
        right[r] = tile->right + (size_t)rows[r] * TILE_LANES;
    }
    for (size_t run = 0, runs = tile->runs; run < runs; run++) {
        int16_t counts[TILE_LANES];
        for (size_t lane = 0; lane < TILE_LANES; lane++) {
            counts[lane] = 0;
            for (int r = 0; r < n; r++)
                counts[lane] += left[r][run] > right[r][lane] ? -1 : 0;
        }
        for (size_t lane = 0; lane < TILE_LANES; lane++)
            after[run * TILE_LANES + lane] =
                (uint8_t)(before[run * TILE_LANES + lane] + counts[lane]);
    }
}

INLINE void count_bits(const bit_tile *tile, const int32_t *rows, int n,
                       const uint8_t *__restrict before, uint8_t *__restrict after) {
    const size_t bytes = (size_t)tile->runs * 8;
    const uint8_t *bits[GROUP];
    for (int r = 0; r < n; r++)
        bits[r] = tile->bits + rows[r] * tile->stride;
    for (size_t bit = 0; bit < 8; bit++) {
        const uint8_t mask = (uint8_t)(1 << bit);
        for (size_t k = 0; k < bytes; k++) {
            uint8_t count = before[bit * bytes + k];
            for (int r = 0; r < n; r++)
                count += (bits[r][k] & mask) == mask ? -1 : 0;
            after[bit * bytes + k] = count;
        }
    }
}

/* Reorders the totals by candidate. The orders differ for packed bits, which are
 * counted in planes: first bit 0 of every byte, then bit 1. */
INLINE void put_in_order(const bit_tile *tile, const int64_t *totals, int64_t *out) {
    const size_t bytes = (size_t)tile->runs * 8;
    if (tile->bits)
        for (size_t k = 0; k < bytes * 8; k++)
            out[k] = totals[k % 8 * bytes + k / 8];
    else
        memcpy(out, totals, bytes * 8 * sizeof *out);
}

INLINE void prefetch_row(const bit_tile *tile, size_t row) {
    if (tile->bits) {
        for (int run = 0; run < tile->runs; run += 8)
            PREFETCH(tile->bits + row * tile->stride + run * 8);
    } else if (tile->left) {
        prefetch_values(tile, row);
    } else {
        PREFETCH(tile->left_bytes + row * TILE_LANES);
        PREFETCH(tile->right_bytes + row * TILE_LANES);
    }
}

INLINE void count_exactly(const bit_tile *tile, const int32_t *rows, int n, int32_t remaining,
                          const uint8_t *before, uint8_t *after) {
    if (n + PREFETCH_DISTANCE <= remaining)
        for (int r = 0; r < n; r++)
            prefetch_row(tile, rows[r + PREFETCH_DISTANCE]);
    if (tile->bits)
        count_bits(tile, rows, n, before, after);
    else if (tile->left)
        count_words(tile, rows, n, before, after);
    else
        count_bytes(tile, rows, n, before, after);
}

/* `after` becomes `before` minus the ones in the first `n` of the `remaining` rows, n <= GROUP. */
INLINE void count_group(const bit_tile *tile, const int32_t *rows, int n, int32_t remaining,
                        const uint8_t *before, uint8_t *after) {
    /* The loops over rows unroll, and the others then vectorise, only if n is a constant. */
#define FOR(size)                                                                                  \
    case size:                                                                                     \
        count_exactly(tile, rows, size, remaining, before, after);                                 \
        break
    switch (n) {
        FOR(1);
        FOR(2);
        FOR(3);
        FOR(4);
        FOR(GROUP);
    }
#undef FOR
}

#endif
