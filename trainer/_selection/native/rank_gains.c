/* The gains of candidates on triplets. */
#include "rank.h"

#include "multiversion.h"

#include <string.h>

/* 128 * RANK_MAX_WEIGHT < 2^15, so the sums of a batch fit int16. */
enum { BATCH = 128, PREFETCH_DISTANCE = 4 };

/* A test gains where only the positive agrees with the anchor, and loses where only the negative
 * does. */
INLINE void add_pairs(const bit_tile *tile, rank_triplet t, int16_t *sums) {
    const size_t a = (size_t)t.anchor * TILE_LANES, p = (size_t)t.positive * TILE_LANES,
                 n = (size_t)t.negative * TILE_LANES;
    const int16_t *left = tile->left, *right = tile->right;
    const int16_t weight = (int16_t)t.weight;
    for (int run = 0, runs = tile->runs; run < runs; run++, sums += TILE_LANES) {
        const int16_t left_a = left[a + run], left_p = left[p + run], left_n = left[n + run];
        for (int lane = 0; lane < TILE_LANES; lane++) {
            const int16_t vote = left_a > right[a + lane] ? (int16_t)-weight : weight;
            int16_t sum = sums[lane];
            sum += left_n > right[n + lane] ? vote : 0;
            sum -= left_p > right[p + lane] ? vote : 0;
            sums[lane] = sum;
        }
    }
}

/* Bytes stay in order and bits go to planes: bit b of byte k is summed at `b * PLANE + k`. */
enum { PLANE = TILE_RUNS * TILE_LANES / 8 };

INLINE void add_bits(const bit_tile *tile, rank_triplet t, int16_t *sums) {
    const uint8_t *a = tile->bits + t.anchor * tile->stride;
    const uint8_t *p = tile->bits + t.positive * tile->stride;
    const uint8_t *n = tile->bits + t.negative * tile->stride;
    const int16_t weight = (int16_t)t.weight;
    for (int bit = 0; bit < 8; bit++, sums += PLANE) {
        const uint8_t mask = (uint8_t)(1 << bit);
        for (int k = 0, bytes = tile->runs * 8; k < bytes; k++)
            sums[k] += ((a[k] ^ n[k]) & mask ? weight : 0) - ((a[k] ^ p[k]) & mask ? weight : 0);
    }
}

INLINE void find_gains(const bit_tile *tile, const rank_triplet *triplets, size_t n,
                       int64_t *gains) {
    const int lanes = tile->runs * TILE_LANES;
    memset(gains, 0, lanes * sizeof *gains);
    for (size_t start = 0; start < n; start += BATCH) {
        const size_t end = n - start < BATCH ? n : start + BATCH;
        int16_t sums[TILE_RUNS * TILE_LANES] = {0};
        if (tile->bits) {
            for (size_t t = start; t < end; t++)
                add_bits(tile, triplets[t], sums);
            for (int lane = 0; lane < lanes; lane++)
                gains[lane] += sums[lane % 8 * PLANE + lane / 8];
            continue;
        }
        for (size_t t = start; t < end; t++) {
            if (t + PREFETCH_DISTANCE < n) {
                prefetch_values(tile, triplets[t + PREFETCH_DISTANCE].anchor);
                prefetch_values(tile, triplets[t + PREFETCH_DISTANCE].positive);
                prefetch_values(tile, triplets[t + PREFETCH_DISTANCE].negative);
            }
            add_pairs(tile, triplets[t], sums);
        }
        for (int lane = 0; lane < lanes; lane++)
            gains[lane] += sums[lane];
    }
}

MULTIVERSION(versions,
             (const bit_tile *tile, const rank_triplet *triplets, size_t n, int64_t *gains),
             find_gains(tile, triplets, n, gains));

void rank_gains(cpu_isa isa, const bit_tile *tile, const rank_triplet *triplets, size_t n,
                int64_t *gains) {
    versions[isa](tile, triplets, n, gains);
}
