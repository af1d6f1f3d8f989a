/* The scans of kernels.h. See simd/common.h for how this file is used.
 *
 * Primitives, besides splat, load, bit_xor, add_u32 and max_u32:
 *   splat_u32(word), min_u32(a, b)
 *   join_halves(high, low)    high << 16 | low, in each 32-bit lane
 *   tally_ones(tally, bits)   counts ones, in any form that holds the count of 31 vectors
 *   tally_to_u32(tally)       that count for each 32-bit lane
 *   lanes_below(a, b)         one bit for each int32 lane where a < b
 *   distance(a, b, n_bytes) */

#define WIDTH (sizeof(VECTOR) / 4)
#define VECTORS (SEARCH_GROUP / WIDTH)

/* The usual lengths each get a loop of their own. */
#ifdef CORE_SMALL_WASM
#define SEARCH_FOR_LENGTH(loop, ...) loop(database, database->n_bytes, __VA_ARGS__)
#define SEARCH_EACH_WORD
#else
#define SEARCH_EACH_WORD _Pragma("GCC unroll 8")
#define SEARCH_FOR_LENGTH(loop, ...)                                                               \
    (database->n_bytes == 8    ? loop(database, 8, __VA_ARGS__)                                    \
     : database->n_bytes == 16 ? loop(database, 16, __VA_ARGS__)                                   \
     : database->n_bytes == 32 ? loop(database, 32, __VA_ARGS__)                                   \
                               : loop(database, database->n_bytes, __VA_ARGS__))
#endif

TARGET INLINE size_t ISA(search_one_loop)(const search_codes *database, size_t n_bytes, size_t from,
                                          const uint8_t *query, uint32_t limit,
                                          uint32_t *distance) {
    for (; from < database->count; from++) {
        simd_prefetch(database->codes, from * n_bytes + SEARCH_PREFETCH_BYTES);
        const uint32_t found =
            ISA(search_distance)(query, database->codes + from * n_bytes, n_bytes);
        if (found < limit) {
            *distance = found;
            break;
        }
    }
    return from;
}

TARGET static size_t ISA(search_scan_one)(const search_codes *database, size_t from,
                                          const uint8_t *query, uint32_t limit,
                                          uint32_t *distance) {
#ifndef CORE_SMALL_WASM
    /* One bit for each feature of the commonest sentence embeddings. This loop is small. */
    if (database->n_bytes == 48)
        return ISA(search_one_loop)(database, 48, from, query, limit, distance);
#endif
    return SEARCH_FOR_LENGTH(ISA(search_one_loop), from, query, limit, distance);
}

#ifdef SEARCH_GROUPS
TARGET INLINE void ISA(search_group_distances)(VECTOR *sums, const uint32_t *words,
                                               const uint8_t *code, size_t n_bytes) {
    const size_t n_words = (n_bytes + 3) / 4;
    UNROLL for (size_t v = 0; v < VECTORS; v++) { sums[v] = ISA(simd_splat)(0); }
    for (size_t first = 0; first < n_words; first += 31) {
        VECTOR tallies[VECTORS];
        UNROLL for (size_t v = 0; v < VECTORS; v++) { tallies[v] = ISA(simd_splat)(0); }
        const size_t end = core_min_size(first + 31, n_words);
        SEARCH_EACH_WORD for (size_t w = first; w < end; w++) {
            const VECTOR word = ISA(simd_splat_u32)(search_code_word(code, w, n_bytes));
            UNROLL for (size_t v = 0; v < VECTORS; v++) {
                const VECTOR queries = ISA(simd_load)(words + w * SEARCH_GROUP + v * WIDTH);
                tallies[v] = ISA(simd_tally_ones)(tallies[v], ISA(simd_bit_xor)(word, queries));
            }
        }
        UNROLL for (size_t v = 0; v < VECTORS; v++) {
            sums[v] = ISA(simd_add_u32)(sums[v], ISA(simd_tally_to_u32)(tallies[v]));
        }
    }
}

/* One by one, which lets the vectors stay in registers until then. */
TARGET INLINE void ISA(search_store_all)(uint32_t *to, const VECTOR *vectors, size_t count) {
    UNROLL for (size_t v = 0; v < count; v++) {
        const VECTOR vector = vectors[v];
        __builtin_memcpy(to + v * WIDTH, &vector, sizeof vector);
    }
}

TARGET INLINE size_t ISA(search_group_loop)(const search_codes *database, size_t n_bytes,
                                            size_t from, const uint32_t *words,
                                            search_group *group) {
    for (; from < database->count; from++) {
        VECTOR sums[VECTORS];
        ISA(search_group_distances)(sums, words, database->codes + from * n_bytes, n_bytes);
        uint32_t hit_lanes = 0;
        UNROLL for (size_t v = 0; v < VECTORS; v++) {
            hit_lanes |= ISA(simd_lanes_below)(sums[v], ISA(simd_load)(group->limits + v * WIDTH))
                         << v * WIDTH;
        }
        if (hit_lanes) {
            ISA(search_store_all)(group->distances, sums, VECTORS);
            group->hit_lanes = hit_lanes;
            break;
        }
    }
    return from;
}

TARGET static size_t ISA(search_scan_group)(const search_codes *database, size_t from,
                                            const uint32_t *words, search_group *group) {
    return SEARCH_FOR_LENGTH(ISA(search_group_loop), from, words, group);
}

TARGET INLINE void ISA(search_two_nearest_loop)(const search_codes *database, size_t n_bytes,
                                                const uint32_t *words, uint32_t *keys) {
    VECTOR best[2 * VECTORS], *second = best + VECTORS, index = ISA(simd_splat)(0);
    UNROLL for (size_t v = 0; v < 2 * VECTORS; v++) { best[v] = ISA(simd_splat)(0xFF); }
    for (size_t at = 0; at < database->count; at++) {
        VECTOR sums[VECTORS];
        ISA(search_group_distances)(sums, words, database->codes + at * n_bytes, n_bytes);
        UNROLL for (size_t v = 0; v < VECTORS; v++) {
            const VECTOR key = ISA(simd_join_halves)(sums[v], index);
            second[v] = ISA(simd_min_u32)(second[v], ISA(simd_max_u32)(best[v], key));
            best[v] = ISA(simd_min_u32)(best[v], key);
        }
        index = ISA(simd_add_u32)(index, ISA(simd_splat_u32)(1));
    }
    ISA(search_store_all)(keys, best, 2 * VECTORS);
}

TARGET static void ISA(search_two_nearest)(const search_codes *database, const uint32_t *words,
                                           uint32_t *keys) {
    SEARCH_FOR_LENGTH(ISA(search_two_nearest_loop), words, keys);
}
#endif

#undef WIDTH
#undef VECTORS
#undef SEARCH_EACH_WORD
#undef SEARCH_FOR_LENGTH
