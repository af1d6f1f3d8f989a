/* The index's kernels, which measure a run of codes against one query. */
#ifndef HALFHASH_INDEX_KERNELS_H
#define HALFHASH_INDEX_KERNELS_H

#include "../search/kernels.h"

/* Slowest first. SET(name, needs) registers name.c, for a CPU with those features. */
#if defined(CORE_X86)
#define INDEX_INSTRUCTION_SETS(SET)                                                                \
    SET(avx2, HALFHASH_CPU_AVX2)                                                                   \
    SET(avx512, HALFHASH_CPU_AVX2 | HALFHASH_CPU_AVX512 | HALFHASH_CPU_AVX512_VPOPCNTDQ)
#elif defined(CORE_NEON)
#define INDEX_INSTRUCTION_SETS(SET) SET(neon, HALFHASH_CPU_NEON)
#elif defined(CORE_WASM)
#define INDEX_INSTRUCTION_SETS(SET) SET(wasm, HALFHASH_CPU_WASM_SIMD)
#else
#define INDEX_INSTRUCTION_SETS(SET)
#endif

enum {
    INDEX_MAX_BYTES = 512,   /* of a code */
    INDEX_VECTOR_BYTES = 64, /* of the widest vector */
    INDEX_SPARE_KEYS = 16,   /* A kernel may write this many keys past those that it counts. */
    INDEX_PLACE_BITS = 19    /* A key is distance << INDEX_PLACE_BITS | place, and 4096 < 2^13. */
};

static inline uint32_t index_key_distance(uint32_t key) { return key >> INDEX_PLACE_BITS; }
static inline size_t index_key_place(uint32_t key) {
    return (size_t)(key & ((UINT32_C(1) << INDEX_PLACE_BITS) - 1));
}

/* Kernels take a query that is repeated, so that a vector can be read from any of its bytes. */
static inline size_t index_query_size(size_t n_bytes) { return n_bytes + INDEX_VECTOR_BYTES; }

static inline void index_repeat_query(uint8_t *query, const uint8_t *code, size_t n_bytes) {
    core_copy_bytes(query, code, n_bytes);
    size_t at = 0;
    for (; n_bytes % 8 == 0 && at < INDEX_VECTOR_BYTES; at += 8) {
        const uint64_t word = core_u64_at(query + at, 0);
        core_copy_bytes(query + n_bytes + at, &word, 8);
    }
    for (; at < INDEX_VECTOR_BYTES; at++)
        query[n_bytes + at] = query[at];
}

/* Codes `from` up to `to` of a list, all of which a kernel may read. */
typedef struct {
    search_codes list;
    size_t from, to;
    size_t origin; /* the code whose place is 0 */
    size_t ahead;  /* where the next run starts, to fetch it early */
} index_run;

typedef struct {
    uint32_t (*distance)(const uint8_t *a, const uint8_t *b, size_t n_bytes);
    /* Writes, in order, a key for each code that is nearer than `limit`, and returns their count.
     */
    size_t (*keep_near)(const index_run *run, const uint8_t *query, uint32_t limit, uint32_t *keys);
} index_kernels;

#endif
