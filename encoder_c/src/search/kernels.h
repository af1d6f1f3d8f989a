/* The search kernels. Each runs through the database from a given code, and stops at the first
 * that is nearer than a limit. Such hits are rare, so portable code handles them. */
#ifndef HALFHASH_SEARCH_KERNELS_H
#define HALFHASH_SEARCH_KERNELS_H

#include "../core/bytes.h"
#include "../core/cpu.h"

/* Slowest first. SET(name, needs) registers name.c, for a CPU with those features. */
#if defined(CORE_X86)
#define SEARCH_INSTRUCTION_SETS(SET)                                                               \
    SET(avx2, HALFHASH_CPU_AVX2)                                                                   \
    SET(avx512, HALFHASH_CPU_AVX2 | HALFHASH_CPU_AVX512 | HALFHASH_CPU_AVX512_VPOPCNTDQ)
#elif defined(CORE_NEON)
#define SEARCH_INSTRUCTION_SETS(SET) SET(neon, HALFHASH_CPU_NEON)
#elif defined(CORE_HELIUM)
#define SEARCH_INSTRUCTION_SETS(SET) SET(helium, HALFHASH_CPU_HELIUM)
#elif defined(CORE_WASM)
#define SEARCH_INSTRUCTION_SETS(SET) SET(wasm, HALFHASH_CPU_WASM_SIMD)
#endif

typedef struct {
    const uint8_t *codes;
    size_t count;
    size_t n_bytes;
} search_codes;

#ifdef SEARCH_INSTRUCTION_SETS
#define SEARCH_VECTORS
#else
#define SEARCH_INSTRUCTION_SETS(SET)
#endif

/* A group takes 16 KB of stack. Helium needs none, as it sums across a vector in one instruction.
 */
#if defined(SEARCH_VECTORS) && !defined(CORE_HELIUM)
#define SEARCH_GROUPS
#ifdef CORE_SMALL_WASM
enum { SEARCH_GROUP = 16, SEARCH_MAX_GROUP_WORDS = 128 };
#else
enum { SEARCH_GROUP = 32, SEARCH_MAX_GROUP_WORDS = 128 };
#endif
#else
enum { SEARCH_GROUP = 1, SEARCH_MAX_GROUP_WORDS = 1 };
#endif

/* Queries that are scanned together, one to a vector lane. */
typedef struct {
    size_t count;
    const uint8_t *codes[SEARCH_GROUP];
    uint32_t limits[SEARCH_GROUP]; /* at most INT32_MAX, so that signed comparisons work */
    uint32_t distances[SEARCH_GROUP];
    uint32_t hit_lanes; /* one bit a query */
} search_group;

/* The state of buckets.c. Small CPUs keep to heaps, as a group's buckets take 4 KB of stack, and
 * the npm package does for its size. So do long codes and long lists, whose chains would grow long.
 */
enum { SEARCH_BUCKETS = SEARCH_GROUP > 16, SEARCH_CHAINS = 32, SEARCH_MAX_BUCKET_HITS = 4096 };

typedef struct {
    size_t count;
    int32_t farthest;
    int32_t chains[SEARCH_CHAINS]; /* Distances that differ by a multiple of this share one. */
} search_buckets;

/* Field by field, since a struct assignment may call memcpy. */
static inline void search_set_hit(halfhash_hit *hit, int32_t query, int32_t index,
                                  int32_t distance) {
    hit->query = query;
    hit->index = index;
    hit->distance = distance;
}

static inline void search_copy_hit(halfhash_hit *to, const halfhash_hit *from) {
    search_set_hit(to, from->query, from->index, from->distance);
}

/* Where a group's hits go: the k best for each query, or with k = 0 all that there is room for. */
typedef struct {
    halfhash_hit *hits;
    size_t k;
    size_t first_query;
    size_t count, capacity;
    search_buckets *buckets; /* one for each query, or NULL for heaps */
} search_collector;

/* The scans return the index of the hit, or the database's count if there is none. */
typedef struct {
    const char *instruction_set;
    size_t (*scan_one)(const search_codes *database, size_t from, const uint8_t *query,
                       uint32_t limit, uint32_t *distance);
    /* words[w * SEARCH_GROUP + q] is word w of query q. It sets `distances` and `hit_lanes`. */
    size_t (*scan_group)(const search_codes *database, size_t from, const uint32_t *words,
                         search_group *group);
    /* The two smallest of distance << 16 | index for each query, over at most 65,536 codes:
     * keys[q] and keys[SEARCH_GROUP + q], or UINT32_MAX. It has no branch to mispredict. */
    void (*two_nearest)(const search_codes *database, const uint32_t *words, uint32_t *keys);
    /* Collects the hits among the leading codes that suit it, and returns how many codes those are.
     */
    size_t (*scan_blocks)(const search_codes *database, search_group *group, search_collector *out);
    size_t min_group; /* Fewer queries go one by one, since idle lanes cost as much as busy ones. */
} search_kernels;

/* A code as 32-bit words, the last padded with zeros. Only little-endian kernels use it. */
static inline uint32_t search_code_word(const uint8_t *code, size_t word, size_t n_bytes) {
    if (word < n_bytes / 4)
        return core_u32_at(code, word);
    uint32_t value = 0;
    for (size_t byte = n_bytes; byte-- > 4 * word;)
        value = value << 8 | code[byte];
    return value;
}

#endif
