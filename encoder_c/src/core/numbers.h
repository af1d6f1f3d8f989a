/* Integer arithmetic that gives the same result on every CPU. */
#ifndef HALFHASH_CORE_NUMBERS_H
#define HALFHASH_CORE_NUMBERS_H

#include "base.h"

/* Both round down, and give 0 for 0. */
static inline uint32_t core_log2(uint32_t n) {
    uint32_t log = 0;
    while (n >>= 1)
        log++;
    return log;
}

static inline uint32_t core_sqrt(uint32_t n) {
    uint32_t root = 0;
    for (uint32_t bit = UINT32_C(1) << 15; bit; bit >>= 1)
        root |= (root | bit) * (root | bit) <= n ? bit : 0;
    return root;
}

/* A number below `count` that depends on every bit of `value`. */
static inline uint32_t core_hash(uint64_t value, uint32_t count) {
    const uint64_t golden = UINT64_C(0x9E3779B97F4A7C15);
    value *= golden;
    value = (value ^ value >> 32) * golden;
    return (uint32_t)((value >> 32) * count >> 32);
}

/* The next of a seeded sequence of numbers below `count`. */
static inline uint32_t core_random(uint32_t *state, uint32_t count) {
    return core_hash(++*state, count);
}

#endif
