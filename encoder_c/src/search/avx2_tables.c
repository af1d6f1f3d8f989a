/* scan_blocks for AVX2, which has no instruction that counts ones.
 *
 * A block of 32 codes is transposed, so that a vector holds one nibble of each. One shuffle then
 * looks those up in a table for two queries at once, whose entries take half a byte each.
 *
 * The distance d of two nibbles has the parity of theirs together, so an entry need only hold
 * t = (d + parity(query's) - parity(code's)) / 2, which is 0, 1 or 2. Six of those add up within
 * half a byte. With T, Q and C for the sums of the three over a code, its distance is 2 T - Q + C.
 * The sums only choose the codes to measure, so one that wraps costs time and no hit. */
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

#define SEARCH_NIBBLE_PARITIES 0x6996 /* a bit for each */

typedef struct {
    __m256i nibbles[SEARCH_MAX_RUNS * SEARCH_RUN];
    __m128i tables[SEARCH_MAX_RUNS][SEARCH_PAIRS][SEARCH_RUN];
    uint32_t parities[SEARCH_GROUP]; /* Q */
    uint32_t bounds[SEARCH_GROUP];   /* on T + C / 2, in each byte */
    size_t n_runs, n_pairs;
} search_tables;

/* A distance is below the limit if 2 T + C < limit + Q. */
INLINE void search_set_bound(search_tables *with, const search_group *group, size_t lane) {
    const uint32_t bound = (group->limits[lane] + with->parities[lane] + 1) / 2;
    with->bounds[lane] = (bound < 256 ? bound - (bound > 0) : 255) * 0x01010101;
}

SIMD_AVX2 static void search_prepare_tables(search_tables *with, const search_group *group,
                                            size_t n_bytes) {
    uint8_t entries[16][16];
    for (unsigned query = 0; query < 16; query++)
        for (unsigned code = 0; code < 16; code++)
            entries[query][code] = (uint8_t)((__builtin_popcount(query ^ code) +
                                              (SEARCH_NIBBLE_PARITIES >> query & 1)) /
                                             2);
    with->n_runs = (2 * n_bytes + SEARCH_RUN - 1) / SEARCH_RUN;
    with->n_pairs = (group->count + 1) / 2;
    for (size_t lane = 0; lane < 2 * with->n_pairs; lane++) {
        const size_t used = lane < group->count ? 2 * n_bytes : 0;
        with->parities[lane] = 0;
        for (size_t run = 0, at = 0; run < with->n_runs; run++)
            UNROLL for (size_t i = 0; i < SEARCH_RUN; i++, at++) {
                __m128i *table = &with->tables[run][lane / 2][i], own = _mm_setzero_si128();
                if (at < used) {
                    const unsigned nibble = group->codes[lane][at / 2] >> at % 2 * 4 & 15;
                    own = _mm_loadu_si128((const __m128i_u *)entries[nibble]);
                    with->parities[lane] += SEARCH_NIBBLE_PARITIES >> nibble & 1;
                }
                *table = lane % 2 ? _mm_or_si128(*table, _mm_slli_epi16(own, 4)) : own;
            }
        with->bounds[lane] = 0;
        if (used)
            search_set_bound(with, group, lane);
    }
    for (size_t at = 2 * n_bytes; at < with->n_runs * SEARCH_RUN; at++)
        with->nibbles[at] = simd_splat_avx2(0);
}

/* Fills the nibbles, and returns C / 2. It reads each code up to a multiple of 16 bytes. */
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
    return _mm256_and_si256(_mm256_srli_epi16(parities, 1), simd_splat_avx2(127));
}

/* For each pair of queries, sums the bytes of the runs, and sums them shifted down by a nibble. */
SIMD_AVX2 INLINE void search_add_run(const search_tables *with, size_t run, __m256i (*sums)[2],
                                     bool is_first) {
    __m256i nibbles[SEARCH_RUN];
    UNROLL for (size_t i = 0; i < SEARCH_RUN; i++) {
        nibbles[i] = with->nibbles[run * SEARCH_RUN + i];
    }
    for (size_t pair = 0; pair < with->n_pairs; pair++) {
        __m256i found[SEARCH_RUN];
        UNROLL for (size_t i = 0; i < SEARCH_RUN; i++) {
            found[i] = simd_swizzle_avx2(_mm256_broadcastsi128_si256(with->tables[run][pair][i]),
                                         nibbles[i]);
            found[0] = i ? _mm256_add_epi8(found[0], found[i]) : found[0];
        }
        const __m256i shifted = _mm256_srli_epi16(found[0], 4);
        sums[pair][0] = is_first ? found[0] : _mm256_add_epi8(sums[pair][0], found[0]);
        sums[pair][1] = is_first ? shifted : _mm256_add_epi8(sums[pair][1], shifted);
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

SIMD_AVX2 static size_t search_scan_by_tables(const search_codes *database, search_group *group,
                                              search_collector *out) {
    const size_t n_bytes = database->n_bytes;
    if (n_bytes > SEARCH_MAX_TABLE_BYTES || database->count < SEARCH_MIN_TABLE_CODES ||
        group->count < SEARCH_MIN_TABLE_QUERIES)
        return 0;
    search_tables with;
    search_prepare_tables(&with, group, n_bytes);
    const size_t count = database->count - (n_bytes % 16 ? 16 / n_bytes + 1 : 0);
    for (size_t done = 0; done < count; done += SEARCH_BLOCK) {
        /* The last block overlaps the one before. */
        const size_t first = core_min_size(done, count - SEARCH_BLOCK);
        const uint8_t *codes = database->codes + first * n_bytes;
        for (size_t at = 0; at < SEARCH_BLOCK * n_bytes; at += 64)
            simd_prefetch(codes, at + SEARCH_PREFETCH_BYTES);
        const __m256i halves = search_transpose_block(&with, codes, n_bytes);
        __m256i sums[SEARCH_PAIRS][2];
        search_add_run(&with, 0, sums, true);
        for (size_t run = 1; run < with.n_runs; run++)
            search_add_run(&with, run, sums, false);

        uint32_t near[SEARCH_GROUP], lanes = 0;
        for (size_t pair = with.n_pairs; pair--;) {
            search_separate(sums[pair]);
            UNROLL for (size_t second = 2; second--;) {
                const size_t lane = 2 * pair + second;
                const __m256i sum = _mm256_add_epi8(sums[pair][second], halves);
                const __m256i least = _mm256_min_epu8(sum, simd_splat_u32_avx2(with.bounds[lane]));
                near[lane] = (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(sum, least));
                lanes = 2 * lanes + (near[lane] != 0);
            }
        }
        /* The queries take turns in one loop, whose only end is all that can be mispredicted. */
        lanes &= UINT32_MAX >> (32 - group->count);
        for (uint32_t turn = lanes; lanes;) {
            const size_t lane = (size_t)__builtin_ctz(turn), at = (size_t)__builtin_ctz(near[lane]);
            near[lane] &= near[lane] - 1;
            lanes ^= (uint32_t)!near[lane] << lane;
            turn &= turn - 1;
            turn |= lanes & (0 - (uint32_t)!turn);
            group->distances[lane] =
                search_distance_by_words(group->codes[lane], codes + at * n_bytes, n_bytes);
            if (group->distances[lane] < group->limits[lane] && first + at >= done) {
                search_collect(out, group, lane, first + at);
                search_set_bound(&with, group, lane);
            }
        }
    }
    return count;
}

#endif
