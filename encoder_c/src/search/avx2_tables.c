/* scan_blocks for AVX2, which has no instruction that counts ones.
 *
 * A block of 32 codes is transposed, so that a vector holds one nibble of each. One shuffle then
 * looks those up in a table for two queries at once, whose entries take half a byte each.
 *
 * The distance d of two nibbles has the parity of theirs together, so an entry need only hold
 * t = (d + parity(query's) - parity(code's)) / 2, which is 0, 1 or 2. Six of those add up within
 * half a byte. With T, Q and C for the sums of the three over a code, its distance is 2 T - Q + C.
 */
#include "../simd/avx2.h"
#include "vector.h"

#ifdef CORE_X86

enum {
    SEARCH_BLOCK = 32,
    SEARCH_RUN = 6,               /* nibbles */
    SEARCH_MAX_TABLE_BYTES = 64,  /* of a code, for which the tables take 33 KB of stack */
    SEARCH_MIN_TABLE_CODES = 128, /* Fewer codes or queries are not worth the tables. */
    SEARCH_MIN_TABLE_QUERIES = 3,
    SEARCH_MAX_RUNS = (2 * SEARCH_MAX_TABLE_BYTES + SEARCH_RUN - 1) / SEARCH_RUN,
    SEARCH_PAIRS = SEARCH_GROUP / 2
};

typedef struct {
    __m256i nibbles[SEARCH_MAX_RUNS * SEARCH_RUN];
    __m128i tables[SEARCH_MAX_RUNS][SEARCH_PAIRS][SEARCH_RUN];
    uint32_t parities[SEARCH_GROUP]; /* Q */
    __m256i sums[SEARCH_GROUP];      /* T, for a block */
    size_t n_runs, n_pairs;
} search_tables;

SIMD_AVX2 static void search_prepare_tables(search_tables *with, const search_group *group,
                                            size_t n_bytes) {
    const __m128i every = _mm_setr_epi8(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    const __m128i ones = _mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
    __m128i entries[2][16];
    for (int query = 0; query < 16; query++) {
        const __m128i distances = _mm_shuffle_epi8(ones, every ^ _mm_set1_epi8((char)query));
        const __m128i padded =
            _mm_add_epi8(distances, _mm_set1_epi8((char)__builtin_parity((unsigned)query)));
        entries[0][query] = _mm_srli_epi16(padded, 1) & _mm_set1_epi8(3);
        entries[1][query] = _mm_slli_epi16(entries[0][query], 4);
    }
    with->n_runs = (2 * n_bytes + SEARCH_RUN - 1) / SEARCH_RUN;
    with->n_pairs = (group->count + 1) / 2;
    for (size_t pair = 0; pair < with->n_pairs; pair++) {
        const uint8_t *a = group->codes[2 * pair],
                      *b = group->codes[core_min_size(2 * pair + 1, group->count - 1)];
        for (size_t run = 0, at = 0; run < with->n_runs; run++)
            UNROLL for (size_t i = 0; i < SEARCH_RUN; i += 2, at++) {
                __m128i *tables = &with->tables[run][pair][i];
                tables[0] = tables[1] = _mm_setzero_si128();
                if (at < n_bytes) {
                    tables[0] = entries[0][a[at] & 15] | entries[1][b[at] & 15];
                    tables[1] = entries[0][a[at] >> 4] | entries[1][b[at] >> 4];
                }
            }
    }
    for (size_t lane = 0; lane < group->count; lane++) {
        with->parities[lane] = 0;
        for (size_t word = 0; 4 * word < n_bytes; word++) {
            uint32_t bits = search_code_word(group->codes[lane], word, n_bytes);
            bits ^= bits >> 1;
            with->parities[lane] += (uint32_t)__builtin_popcount((bits ^ bits >> 2) & 0x11111111);
        }
    }
    for (size_t at = 2 * n_bytes; at < with->n_runs * SEARCH_RUN; at++)
        with->nibbles[at] = simd_splat_avx2(0);
}

/* Fills the nibbles, and returns C. It reads each code up to a multiple of 16 bytes. */
SIMD_AVX2 INLINE __m256i search_transpose_block(search_tables *with, const uint8_t *codes,
                                                size_t n_bytes) {
    const __m256i parity_of =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0, 1, 1, 0));
    __m256i parities = simd_splat_avx2(0);
    for (size_t first = 0; first < n_bytes; first += 16) {
        __m256i square[2][16];
        UNROLL for (size_t i = 0; i < 16; i++) {
            square[0][i] = simd_load_lanes_avx2(codes + i * n_bytes + first, 16 * n_bytes);
        }
        UNROLL for (size_t round = 0; round < 4; round++) {
            const __m256i *from = square[round % 2];
            UNROLL for (size_t i = 0; i < 16; i++) {
                square[1 - round % 2][i] = simd_zip_avx2(from[i / 2], from[i / 2 + 8], 1, i % 2);
            }
        }
        for (size_t i = 0; i < core_min_size(16, n_bytes - first); i++)
            UNROLL for (int half = 0; half < 2; half++) {
                const __m256i nibbles = _mm256_and_si256(_mm256_srli_epi16(square[0][i], 4 * half),
                                                         simd_splat_avx2(15));
                with->nibbles[2 * (first + i) + (size_t)half] = nibbles;
                parities = _mm256_add_epi8(parities, simd_swizzle_avx2(parity_of, nibbles));
            }
    }
    return parities;
}

/* For each pair of queries, sums the bytes of the runs, and sums them shifted down by a nibble. */
SIMD_AVX2 INLINE void search_add_run(search_tables *with, size_t run, bool is_first) {
    __m256i *sums = with->sums;
    __m256i nibbles[SEARCH_RUN];
    UNROLL for (size_t i = 0; i < SEARCH_RUN; i++) {
        nibbles[i] = with->nibbles[run * SEARCH_RUN + i];
    }
    for (size_t pair = 0, n_pairs = with->n_pairs; pair < n_pairs; pair++, sums += 2) {
        __m256i found[SEARCH_RUN];
        UNROLL for (size_t i = 0; i < SEARCH_RUN; i++) {
            found[i] = simd_swizzle_avx2(_mm256_broadcastsi128_si256(with->tables[run][pair][i]),
                                         nibbles[i]);
            found[0] = i ? _mm256_add_epi8(found[0], found[i]) : found[0];
        }
        const __m256i shifted = _mm256_srli_epi16(found[0], 4);
        sums[0] = is_first ? found[0] : _mm256_add_epi8(sums[0], found[0]);
        sums[1] = is_first ? shifted : _mm256_add_epi8(sums[1], shifted);
    }
}

/* Two neighbouring codes have the sums a, b, c and d, from the lowest nibble up. Modulo 256, the
 * bytes of sums[0] are a + 16 b and c + 16 d, and those of sums[1] are b + 16 c and d. */
SIMD_AVX2 INLINE void search_separate(__m256i *sums) {
    const __m256i tops = simd_splat_avx2(0xF0);
    const __m256i carried =
        _mm256_and_si256(_mm256_srli_epi16(sums[0], 4), _mm256_set1_epi16(0xF0));
    sums[1] = _mm256_sub_epi8(sums[1], carried);
    sums[0] = _mm256_sub_epi8(sums[0], _mm256_and_si256(_mm256_slli_epi16(sums[1], 4), tops));
}

/* Sets T for the block at `codes`, and returns C. */
SIMD_AVX2 static __m256i search_sum_block(search_tables *with, const uint8_t *codes,
                                          size_t n_bytes) {
    for (size_t at = 0; at < SEARCH_BLOCK * n_bytes; at += 64)
        simd_prefetch(codes, at + SEARCH_PREFETCH_BYTES);
    const __m256i parities = search_transpose_block(with, codes, n_bytes);
    search_add_run(with, 0, true);
    for (size_t run = 1; run < with->n_runs; run++)
        search_add_run(with, run, false);
    for (size_t pair = 0, n_pairs = with->n_pairs; pair < n_pairs; pair++)
        search_separate(with->sums + 2 * pair);
    return parities;
}

/* The last block overlaps the one before. */
INLINE size_t search_block_start(size_t done, size_t count) {
    return core_min_size(done, count - SEARCH_BLOCK);
}

/* For any collector. The sums only choose the codes to measure, so one that wraps costs no hit. */
SIMD_AVX2 static void search_measure_near_codes(search_tables *with, const search_codes *database,
                                                search_group *group, search_collector *out) {
    const size_t n_bytes = database->n_bytes;
    for (size_t done = 0; done < database->count; done += SEARCH_BLOCK) {
        const size_t first = search_block_start(done, database->count);
        const uint8_t *codes = database->codes + first * n_bytes;
        const __m256i halves =
            _mm256_srli_epi16(search_sum_block(with, codes, n_bytes), 1) & simd_splat_avx2(127);
        /* A distance is below the limit only if T + C / 2 is at most (limit + Q - 1) / 2. */
        uint8_t bounds[SEARCH_GROUP];
        uint32_t near[SEARCH_GROUP], lanes = 0;
        for (size_t lane = 0; lane < SEARCH_GROUP; lane++) {
            const uint32_t bound = (group->limits[lane] + with->parities[lane] - 1) / 2;
            bounds[lane] = (uint8_t)(bound < 255 ? bound : 255);
        }
        for (size_t lane = group->count; lane--;) {
            const __m256i sums = _mm256_add_epi8(with->sums[lane], halves);
            const __m256i least = _mm256_min_epu8(sums, simd_splat_avx2(bounds[lane]));
            near[lane] = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(sums, least));
            lanes = 2 * lanes + (near[lane] != 0);
        }
        /* The queries take turns in one loop, so that only its end can be mispredicted. */
        for (uint32_t turn = lanes; lanes;) {
            const size_t lane = (size_t)__builtin_ctz(turn), at = (size_t)__builtin_ctz(near[lane]);
            near[lane] &= near[lane] - 1;
            lanes ^= (uint32_t)!near[lane] << lane;
            turn &= turn - 1;
            turn |= lanes & (0 - (uint32_t)!turn);
            group->distances[lane] =
                search_distance_by_words(group->codes[lane], codes + at * n_bytes, n_bytes);
            if (group->distances[lane] < group->limits[lane] && first + at >= done)
                search_collect(out, group, lane, first + at);
        }
    }
}

/* For the two nearest, with no branch. Each two neighbouring codes share a 16-bit lane, which keeps
 * its two least keys of (2 T + C) << 7 | block << 1 | code, over up to 64 blocks from `start`. */
SIMD_AVX2 static void search_keep_least_keys(search_tables *with, const search_codes *database,
                                             size_t start, size_t n_queries,
                                             uint16_t (*keys)[SEARCH_BLOCK]) {
    const __m256i high_bytes = _mm256_set1_epi16(-256);
    const __m256i places =
        _mm256_setr_epi16(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
    for (size_t lane = 0; lane < n_queries; lane++)
        ((__m256i_u *)keys[lane])[0] = ((__m256i_u *)keys[lane])[1] = simd_splat_avx2(0xFF);
    const size_t end = core_min_size(start + 64 * SEARCH_BLOCK, database->count);
    for (size_t done = start, block = 0; done < end; done += SEARCH_BLOCK, block++) {
        const size_t first = search_block_start(done, database->count);
        const __m256i parities =
            search_sum_block(with, database->codes + first * database->n_bytes, database->n_bytes);
        __m256i bases[2];
        UNROLL for (size_t odd = 0; odd < 2; odd++) {
            const __m256i is_seen =
                _mm256_cmpgt_epi16(_mm256_set1_epi16((short)(done - first - odd)), places);
            bases[odd] = _mm256_srli_epi16(odd ? _mm256_and_si256(parities, high_bytes)
                                               : _mm256_slli_epi16(parities, 8),
                                           1) |
                         _mm256_set1_epi16((short)(2 * block + odd)) | is_seen;
        }
        for (size_t lane = 0; lane < n_queries; lane++) {
            __m256i_u *least = (__m256i_u *)keys[lane];
            const __m256i even =
                _mm256_adds_epu16(_mm256_slli_epi16(with->sums[lane], 8), bases[0]);
            const __m256i odd = _mm256_adds_epu16(with->sums[lane] & high_bytes, bases[1]);
            const __m256i low = _mm256_min_epu16(even, odd), high = _mm256_max_epu16(even, odd);
            least[1] =
                _mm256_min_epu16(_mm256_min_epu16(least[1], high), _mm256_max_epu16(least[0], low));
            least[0] = _mm256_min_epu16(least[0], low);
        }
    }
}

SIMD_AVX2 static void search_collect_least_keys(search_tables *with, const search_codes *database,
                                                search_group *group, search_collector *out) {
    uint16_t keys[SEARCH_GROUP][SEARCH_BLOCK] CORE_ALIGNED;
    for (size_t start = 0; start < database->count; start += 64 * SEARCH_BLOCK) {
        search_keep_least_keys(with, database, start, group->count, keys);
        for (size_t lane = 0; lane < group->count; lane++) {
            /* With the lane above the last bit, keys are in the order of hits. */
            uint32_t whole[SEARCH_BLOCK], floor = 0;
            for (uint32_t at = 0; at < SEARCH_BLOCK; at++)
                whole[at] =
                    (uint32_t)(keys[lane][at] >> 1) << 5 | at % 16 << 1 | (keys[lane][at] & 1);
            for (size_t rank = 0; rank < out->k; rank++) {
                uint32_t key = UINT32_MAX;
                for (size_t at = 0; at < SEARCH_BLOCK; at++)
                    key = whole[at] - floor < key ? whole[at] - floor : key;
                key += floor, floor = key + 1;
                const size_t done = start + (key >> 5 & 63) * SEARCH_BLOCK;
                group->distances[lane] = (key >> 11) - with->parities[lane];
                if (key >> 11 != 511 && group->distances[lane] < group->limits[lane])
                    search_collect(out, group, lane,
                                   search_block_start(done, database->count) + key % 32);
            }
        }
    }
}

SIMD_AVX2 static size_t search_scan_by_tables(const search_codes *database, search_group *group,
                                              search_collector *out) {
    const size_t n_bytes = database->n_bytes;
    if (n_bytes > SEARCH_MAX_TABLE_BYTES || database->count < SEARCH_MIN_TABLE_CODES ||
        group->count < SEARCH_MIN_TABLE_QUERIES)
        return 0;
    search_tables with;
    for (size_t lane = group->count; lane < SEARCH_GROUP; lane++)
        with.parities[lane] = group->limits[lane] = 0;
    search_prepare_tables(&with, group, n_bytes);
    const search_codes readable = {
        database->codes, database->count - (n_bytes % 16 ? 16 / n_bytes + 1 : 0), n_bytes};
    /* 2 T + C is at most 10 for each byte, and a key has room for 510. */
    if ((out->k == 1 || out->k == 2) && n_bytes <= 51)
        search_collect_least_keys(&with, &readable, group, out);
    else
        search_measure_near_codes(&with, &readable, group, out);
    return readable.count;
}

#endif
