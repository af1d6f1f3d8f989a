/* What the loops of both selectors take: a tile of candidate bits, and an instruction set. */
#ifndef HALFHASH_TILE_H
#define HALFHASH_TILE_H

#include <stddef.h>
#include <stdint.h>

enum {
    TILE_LANES = 64, /* Candidates in a run. */
    TILE_RUNS = 32   /* Runs in a tile, few enough that its counters stay in the L1 cache. */
};

typedef enum { ISA_PORTABLE, ISA_AVX2, ISA_AVX512 } cpu_isa;

/* Candidate (run, lane) of row r is bit `run * 64 + lane` at `bits + r * stride`, or else,
 * where `bits` is NULL, `left[r * 64 + run] > right[r * 64 + lane]`. Where `left` is NULL too,
 * `left_bytes` and `right_bytes` take their place. */
typedef struct {
    const uint8_t *bits;
    size_t stride;
    const int16_t *left, *right;
    int runs;
    const int8_t *left_bytes, *right_bytes;
} bit_tile;

#endif
