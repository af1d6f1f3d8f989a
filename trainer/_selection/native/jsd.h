/* How much each candidate bit would lower the entropy of the labels, given the code so far.
 *
 * Vectors run across candidates, so the cost per row is much the same for ten classes as for
 * twenty thousand. All sums are of integers: every instruction set gives the same result. */
#ifndef HALFHASH_JSD_H
#define HALFHASH_JSD_H

#include "tile.h"

/* Rows come cell by cell, and class by class within a cell. A step takes the rows up to `end`.
 * They are one class, or else the cell's last rows, each of which is alone in its class. */
typedef struct {
    int32_t end, closes_cell;
} jsd_step;

typedef struct {
    const int32_t *rows;
    const jsd_step *steps;
    size_t n_steps;
    /* In fixed point, for each n up to the size of the largest cell. 15 ln 2 must fit an int32. */
    const int64_t *n_log_n;
} jsd_cells;

cpu_isa jsd_best_isa(void);

/* Writes `tile->runs * TILE_LANES` gains. It takes about 170 KB of stack. */
void jsd_gains(cpu_isa isa, const bit_tile *tile, const jsd_cells *cells, int64_t *gains);

/* Writes `tile->runs * TILE_LANES` counts: in how many of the rows each candidate is 1. */
void jsd_ones(cpu_isa isa, const bit_tile *tile, const int32_t *rows, int32_t n, int64_t *ones);

/* Gives each of `n` values, at most 65,535, the number of smaller ones, minus `n / 2`. */
void jsd_ranks(cpu_isa isa, const float *values, int n, int16_t *ranks);

#endif
