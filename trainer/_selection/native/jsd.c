/* Computes the gains in one pass over the cells and classes, each of which is a set of rows.
 *
 * A gain is I(bit; label | cell) = H(bit | cell) - H(bit | cell, label), times the rows. So each
 * cell adds its size times the entropy of the bit in it, and each class subtracts the same for
 * itself. */
#include "jsd.h"

#include "jsd_count.h"

/* Most sets are smaller than this. They have few ways to split, so a histogram of byte-sized bins
 * counts how often each way occurs, and the entropies are multiplied in later. */
enum { SMALL = 16 };

/* `mark` is a snapshot of the byte counts. A set's count of ones is their fall since the mark, plus
 * what was moved to `spilled` before a byte could wrap. */
typedef struct {
    ALIGNED int32_t spilled[TILE];
    const uint8_t *mark;
    int32_t first_row, marked_row;
} row_set;

typedef struct {
    ALIGNED int64_t gains[TILE];
    /* New counts go where neither `latest` nor a mark points, so a mark is never copied. */
    uint8_t counts[4][TILE];
    int8_t bins[(SMALL - 1) * (SMALL - 1) / 4 * TILE];
    row_set this_class, this_cell;
    int sets_in_bins[SMALL];
    const uint8_t *latest;
    const int64_t *n_log_n;
    size_t lanes;
    int32_t row;
} gain_state;

/* n times the entropy of k ones in n. */
INLINE int64_t entropy(const int64_t *n_log_n, int32_t n, int32_t k) {
    return n_log_n[n] - n_log_n[k] - n_log_n[n - k];
}

INLINE void begin(const gain_state *t, row_set *set) {
    set->mark = t->latest;
    set->first_row = set->marked_row = t->row;
}

INLINE void spill(const gain_state *t, row_set *set) {
    const uint8_t *__restrict latest = t->latest, *__restrict mark = set->mark;
    int32_t *__restrict spilled = set->spilled;
    for (size_t lane = 0, lanes = t->lanes; lane < lanes; lane++)
        spilled[lane] += (uint8_t)(mark[lane] - latest[lane]);
    set->mark = t->latest;
    set->marked_row = t->row;
}

INLINE uint8_t *unused_counts(gain_state *t) {
    uint8_t *counts = t->counts[0];
    for (int k = 1; k < 4; k++) {
        const int used =
            (counts == t->latest) | (counts == t->this_class.mark) | (counts == t->this_cell.mark);
        counts = used ? t->counts[k] : counts;
    }
    return counts;
}

/* k ones have the entropy of n - k, so size n has bins for k from 1 to n / 2. */
INLINE int8_t *bins_of(gain_state *t, int n) { return t->bins + (n - 1) * (n - 1) / 4 * TILE; }

INLINE void flush_bins(gain_state *t, int n) {
    int64_t *__restrict gains = t->gains;
    int8_t *__restrict bin = bins_of(t, n);
    for (int k = 1; k <= n / 2; k++, bin += TILE) {
        const int32_t each = (int32_t)entropy(t->n_log_n, n, k);
        for (size_t lane = 0, lanes = t->lanes; lane < lanes; lane++)
            gains[lane] += (int64_t)each * bin[lane];
        memset(bin, 0, TILE);
    }
    t->sets_in_bins[n] = 0;
}

/* Without the cast, the whole pass takes 40% longer under GCC. */
INLINE void fill_bins(size_t lanes, const uint8_t *__restrict latest,
                      const uint8_t *__restrict mark, int n, int sign, int8_t *__restrict bins) {
    for (size_t run = 0; run < lanes; run += TILE_LANES)
        for (size_t j = 0; j < TILE_LANES; j++) {
            const size_t lane = run + j;
            const uint8_t k = mark[lane] - latest[lane];
            for (int bin = 1; bin <= n / 2; bin++)
                bins[(bin - 1) * TILE + lane] += sign * ((k == bin) | (k == (uint8_t)(n - bin)));
        }
}

INLINE void add_small(gain_state *t, const row_set *set, int n, int sign) {
    /* The loop over bins unrolls, and the others then vectorise, only if n is a constant. */
#define FOR(size)                                                                                  \
    case size:                                                                                     \
        fill_bins(t->lanes, t->latest, set->mark, size, sign, bins_of(t, size));                   \
        break
    switch (n) {
        FOR(2);
        FOR(3);
        FOR(4);
        FOR(5);
        FOR(6);
        FOR(7);
        FOR(8);
        FOR(9);
        FOR(10);
        FOR(11);
        FOR(12);
        FOR(13);
        FOR(14);
        FOR(SMALL - 1);
    }
#undef FOR
    if (++t->sets_in_bins[n] == INT8_MAX)
        flush_bins(t, n);
}

INLINE void add_medium(gain_state *t, const row_set *set, int n, int sign) {
    const uint8_t *__restrict latest = t->latest, *__restrict mark = set->mark;
    const size_t lanes = t->lanes;
    int64_t entropies[UINT8_MAX + 1];
    for (int k = 0; k <= n; k++)
        entropies[k] = sign * entropy(t->n_log_n, n, k);
    ALIGNED uint8_t k[TILE];
    for (size_t lane = 0; lane < lanes; lane++)
        k[lane] = mark[lane] - latest[lane];
    for (size_t lane = 0; lane < lanes; lane += 8)
        for (size_t j = 0; j < 8; j++)
            t->gains[lane + j] += entropies[k[lane + j]];
}

INLINE void add_large(gain_state *t, row_set *set, int32_t n, int sign) {
    const int64_t *__restrict n_log_n = t->n_log_n;
    int64_t *__restrict gains = t->gains;
    spill(t, set);
    for (size_t lane = 0, lanes = t->lanes; lane < lanes; lane++)
        gains[lane] += sign * entropy(n_log_n, n, set->spilled[lane]);
    memset(set->spilled, 0, sizeof set->spilled);
}

INLINE void add_entropy(gain_state *t, row_set *set, int sign) {
    const int32_t n = t->row - set->first_row;
    if (n < SMALL)
        add_small(t, set, n, sign);
    else if (n <= UINT8_MAX)
        add_medium(t, set, n, sign);
    else
        add_large(t, set, n, sign);
}

INLINE void count_step(gain_state *t, const bit_tile *tile, const jsd_cells *cells, jsd_step step) {
    const int32_t n_rows = cells->steps[cells->n_steps - 1].end;
    while (t->row < step.end) {
        const int n = step.end - t->row < GROUP ? step.end - t->row : GROUP;
        if (t->row + n - t->this_cell.marked_row > UINT8_MAX)
            spill(t, &t->this_cell);
        if (t->row + n - t->this_class.marked_row > UINT8_MAX && !step.closes_cell)
            spill(t, &t->this_class);
        uint8_t *after = unused_counts(t);
        count_group(tile, cells->rows + t->row, n, n_rows - t->row, t->latest, after);
        t->latest = after;
        t->row += n;
    }
}

INLINE void find_gains(const bit_tile *tile, const jsd_cells *cells, int64_t *gains) {
    gain_state t = {.n_log_n = cells->n_log_n, .lanes = (size_t)tile->runs * TILE_LANES};
    t.latest = t.this_class.mark = t.this_cell.mark = t.counts[0];
    for (size_t s = 0; s < cells->n_steps; s++) {
        count_step(&t, tile, cells, cells->steps[s]);
        if (cells->steps[s].closes_cell) {
            add_entropy(&t, &t.this_cell, 1);
            begin(&t, &t.this_cell);
        } else {
            add_entropy(&t, &t.this_class, -1);
        }
        begin(&t, &t.this_class);
    }
    for (int n = 2; n < SMALL; n++)
        if (t.sets_in_bins[n])
            flush_bins(&t, n);
    put_in_order(tile, t.gains, gains);
}

MULTIVERSION(gains_versions, (const bit_tile *tile, const jsd_cells *cells, int64_t *gains),
             find_gains(tile, cells, gains));

void jsd_gains(cpu_isa isa, const bit_tile *tile, const jsd_cells *cells, int64_t *gains) {
    gains_versions[isa](tile, cells, gains);
}

INLINE void find_ones(const bit_tile *tile, const int32_t *rows, int32_t n_rows, int64_t *ones) {
    ALIGNED int64_t totals[TILE] = {0};
    for (int32_t row = 0; row < n_rows;) {
        const int32_t end = n_rows - row < UINT8_MAX ? n_rows : row + UINT8_MAX;
        ALIGNED uint8_t counts[2][TILE] = {{0}};
        int last = 0;
        for (int n; row < end; row += n, last = !last) {
            n = end - row < GROUP ? end - row : GROUP;
            count_group(tile, rows + row, n, n_rows - row, counts[last], counts[!last]);
        }
        for (size_t lane = 0; lane < (size_t)tile->runs * TILE_LANES; lane++)
            totals[lane] += (uint8_t)-counts[last][lane];
    }
    put_in_order(tile, totals, ones);
}

MULTIVERSION(ones_versions, (const bit_tile *tile, const int32_t *rows, int32_t n, int64_t *ones),
             find_ones(tile, rows, n, ones));

void jsd_ones(cpu_isa isa, const bit_tile *tile, const int32_t *rows, int32_t n, int64_t *ones) {
    ones_versions[isa](tile, rows, n, ones);
}

/* Counting takes n * n comparisons, like one round over every pair. A sort would not vectorise. */
INLINE void find_ranks(const float *values, int n, int16_t *ranks) {
    for (int i = 0; i < n; i++) {
        int32_t smaller = 0;
        for (size_t j = 0; j < (size_t)n; j++)
            smaller += values[j] < values[i];
        ranks[i] = (int16_t)(smaller - n / 2);
    }
}

MULTIVERSION(ranks_versions, (const float *values, int n, int16_t *ranks),
             find_ranks(values, n, ranks));

void jsd_ranks(cpu_isa isa, const float *values, int n, int16_t *ranks) {
    ranks_versions[isa](values, n, ranks);
}

cpu_isa jsd_best_isa(void) {
#ifdef ISA_X86
    /* The built-in also checks that the OS saves the registers. */
    if (__builtin_cpu_supports("avx512bw"))
        return ISA_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return ISA_AVX2;
#endif
    return ISA_PORTABLE;
}
