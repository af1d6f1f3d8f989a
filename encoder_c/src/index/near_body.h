/* The kernels of kernels.h. See simd/common.h for how this file is used.
 *
 * Primitives, besides splat, load, and those that search/scan_body.h lists:
 *   add_pairs(a, b)             sums neighbouring 32-bit lanes, below 2^15, of a and then of b
 * A set that defines PACKS as more than 0 also has:
 *   store_chosen(p, a, lanes)   packs the lanes whose bit is set, and counts them
 *   index_long_distances        index_block_distances, for the usual lengths from PACKS bytes up */

#define WIDTH (sizeof(VECTOR) / 4)

typedef uint32_t ISA(index_words) __attribute__((vector_size(sizeof(VECTOR))));

TARGET static uint32_t ISA(index_distance)(const uint8_t *a, const uint8_t *b, size_t n_bytes) {
    return search_distance_by_words(a, b, n_bytes);
}

TARGET INLINE size_t ISA(index_store_chosen)(uint32_t *keys, VECTOR vector, uint32_t lanes) {
#if PACKS
    return ISA(simd_store_chosen)(keys, vector, lanes);
#else
    size_t count = 0;
    if (lanes) {
        UNROLL for (size_t lane = 0; lane < WIDTH; lane++) {
            keys[count] = ((ISA(index_words))vector)[lane];
            count += lanes >> lane & 1;
        }
    }
    return count;
#endif
}

/* The differing bits of `span` bytes, spread over the lanes. It reads whole vectors. */
TARGET INLINE VECTOR ISA(index_count_differences)(const uint8_t *codes, const uint8_t *query,
                                                  size_t span) {
    VECTOR sums = ISA(simd_splat)(0), tally = sums;
    size_t at = 0;
    for (; at + sizeof(VECTOR) <= span; at += sizeof(VECTOR)) {
        const VECTOR bits = ISA(simd_load)(codes + at) ^ ISA(simd_load)(query + at);
        tally = ISA(simd_tally_ones)(tally, bits);
        if (at == 15 * sizeof(VECTOR)) {
            sums = ISA(simd_tally_to_u32)(tally);
            tally = ISA(simd_splat)(0);
        }
    }
    if (at < span) {
        const VECTOR bits = ISA(simd_load)(codes + at) ^ ISA(simd_load)(query + at);
        tally = ISA(simd_tally_ones)(tally, bits & ISA(simd_load)(index_first_bytes(span - at)));
    }
    return ISA(simd_add_u32)(sums, ISA(simd_tally_to_u32)(tally));
}

/* The distances of WIDTH codes. `usual` says that n_bytes is a constant. */
TARGET INLINE VECTOR ISA(index_block_distances)(const uint8_t *codes, const uint8_t *query,
                                                size_t n_bytes, bool usual) {
#if PACKS
    if (usual && n_bytes >= PACKS)
        return ISA(index_long_distances)(codes, query, n_bytes);
#endif
    const bool packed = usual && sizeof(VECTOR) % n_bytes == 0; /* A vector holds whole codes. */
    const size_t span = packed ? sizeof(VECTOR) : n_bytes, n_spans = packed ? n_bytes / 4 : WIDTH;
    /* Adding neighbours halves the vectors each round. The results queue up behind them. */
    VECTOR queue[2 * WIDTH - 1];
    UNROLL for (size_t v = 0; v < n_spans; v++) {
        queue[v] = ISA(index_count_differences)(codes + v * span, query, span);
    }
    UNROLL for (size_t v = 0; v + 1 < n_spans; v++) {
        queue[n_spans + v] = ISA(simd_add_pairs)(queue[2 * v], queue[2 * v + 1]);
    }
    return queue[2 * n_spans - 2];
}

TARGET INLINE size_t ISA(index_near_loop)(const index_run *run, const uint8_t *query,
                                          uint32_t limit, uint32_t *__restrict keys, size_t n_bytes,
                                          bool usual) {
    const uint8_t *codes = run->list.codes;
    const size_t to = run->to, origin = run->origin, lead = (run->ahead - run->from) * n_bytes;
    const size_t reach =
        WIDTH * n_bytes + (usual && sizeof(VECTOR) % n_bytes == 0 ? 0 : sizeof(VECTOR));
    const size_t size = run->list.count * n_bytes;
    const ISA(index_words) lane_numbers = (ISA(index_words))ISA(simd_load)(index_counting);
    size_t at = run->from, count = 0;
    for (; at < to && at * n_bytes + reach <= size; at += WIDTH) {
        UNROLL for (size_t line = 0; line < WIDTH * n_bytes; line += 64) {
            simd_prefetch(codes, at * n_bytes + lead + line);
        }
        const VECTOR distances =
            ISA(index_block_distances)(codes + at * n_bytes, query, n_bytes, usual);
        const uint32_t lanes = ISA(simd_lanes_below)(distances, ISA(simd_splat_u32)(limit)) &
                               ((1u << core_min_size(to - at, WIDTH)) - 1);
        const ISA(index_words) found = (ISA(index_words))distances << (int)INDEX_PLACE_BITS |
                                       (lane_numbers + (uint32_t)(at - origin));
        count += ISA(index_store_chosen)(keys + count, (VECTOR)found, lanes);
    }
    for (; at < to; at++) {
        const uint32_t distance = search_distance_by_words(query, codes + at * n_bytes, n_bytes);
        keys[count] = distance << INDEX_PLACE_BITS | (uint32_t)(at - origin);
        count += distance < limit;
    }
    return count;
}

/* The usual lengths each get a loop of their own. */
TARGET static size_t ISA(index_keep_near)(const index_run *run, const uint8_t *query,
                                          uint32_t limit, uint32_t *keys) {
    switch (run->list.n_bytes) {
    case 4:
        return ISA(index_near_loop)(run, query, limit, keys, 4, true);
    case 8:
        return ISA(index_near_loop)(run, query, limit, keys, 8, true);
    case 16:
        return ISA(index_near_loop)(run, query, limit, keys, 16, true);
    case 32:
        return ISA(index_near_loop)(run, query, limit, keys, 32, true);
    case 48:
        return ISA(index_near_loop)(run, query, limit, keys, 48, true);
    case 64:
        return ISA(index_near_loop)(run, query, limit, keys, 64, true);
    default:
        return ISA(index_near_loop)(run, query, limit, keys, run->list.n_bytes, false);
    }
}

static void ISA(index_use)(index_kernels *kernels) {
    kernels->distance = ISA(index_distance);
    kernels->keep_near = ISA(index_keep_near);
}

#undef WIDTH
#undef PACKS
