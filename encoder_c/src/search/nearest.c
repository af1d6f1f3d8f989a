/* The k nearest codes, all within a radius, and matching, on the scans of kernels.h. */
#include "kernels.h"

/* 1000 * 8 * 2^18 < 2^32, so the ratio test fits uint32. */
#define SEARCH_MAX_CODE_BYTES (UINT32_C(1) << 18)

#ifdef SEARCH_GROUPS
static void search_collect_two_nearest(const search_kernels *kernels, const search_codes *database,
                                       const uint32_t *words, search_group *group,
                                       search_collector *out) {
    for (size_t first = 0; first < database->count; first += 1 << 16) {
        const search_codes block = {database->codes + first * database->n_bytes,
                                    core_min_size(1 << 16, database->count - first),
                                    database->n_bytes};
        uint32_t keys[2 * SEARCH_GROUP];
        kernels->two_nearest(&block, words, keys);
        for (size_t i = 0; i < out->k * SEARCH_GROUP; i++) {
            const size_t lane = i % SEARCH_GROUP;
            group->distances[lane] = keys[i] >> 16;
            if (keys[i] != UINT32_MAX && group->distances[lane] < group->limits[lane])
                search_collect(out, group, lane, first + (keys[i] & 0xFFFF));
        }
    }
}

static void search_scan_together(const search_kernels *kernels, const search_codes *database,
                                 search_group *group, search_collector *out) {
    uint32_t words[SEARCH_MAX_GROUP_WORDS * SEARCH_GROUP] CORE_ALIGNED;
    for (size_t lane = 0; lane < SEARCH_GROUP; lane++) {
        const bool used = lane < group->count;
        group->limits[lane] = used ? group->limits[lane] : 0;
        for (size_t w = 0; 4 * w < database->n_bytes; w++)
            words[w * SEARCH_GROUP + lane] =
                used ? search_code_word(group->codes[lane], w, database->n_bytes) : 0;
    }
    if (out->k == 1 || out->k == 2) {
        search_collect_two_nearest(kernels, database, words, group, out);
        return;
    }
    for (size_t at = 0; (at = kernels->scan_group(database, at, words, group)) < database->count;
         at++)
        for (uint32_t lanes = group->hit_lanes; lanes; lanes &= lanes - 1)
            search_collect(out, group, (size_t)__builtin_ctz(lanes), at);
}
#endif

static void search_scan(const search_codes *database, search_group *group, search_collector *out,
                        uint32_t cpu) {
    search_kernels kernels;
    search_choose_kernels(&kernels, cpu);
    size_t done = 0;
#ifdef SEARCH_GROUPS
    done = kernels.scan_blocks ? kernels.scan_blocks(database, group, out) : 0;
    if (!done && kernels.scan_group && group->count >= kernels.min_group &&
        database->n_bytes <= 4 * SEARCH_MAX_GROUP_WORDS) {
        search_scan_together(&kernels, database, group, out);
        return;
    }
#endif
    for (size_t lane = 0; lane < group->count; lane++)
        for (size_t at = done;
             (at = kernels.scan_one(database, at, group->codes[lane], group->limits[lane],
                                    &group->distances[lane])) < database->count;
             at++)
            search_collect(out, group, lane, at);
}

static void search_next_group(search_group *group, const search_codes *queries, size_t first) {
    group->count = core_min_size(SEARCH_GROUP, queries->count - first);
    for (size_t lane = 0; lane < group->count; lane++)
        group->codes[lane] = queries->codes + (first + lane) * queries->n_bytes;
}

static void search_find_nearest(const search_codes *database, search_group *group,
                                size_t first_query, size_t k, halfhash_hit *hits, uint32_t cpu) {
    search_buckets buckets[SEARCH_GROUP];
    const bool has_buckets = SEARCH_BUCKETS && k > 2 && k <= SEARCH_MAX_BUCKET_HITS &&
                             database->n_bytes <= 4 * SEARCH_MAX_GROUP_WORDS;
    search_collector out = {hits, k, first_query, 0, 0, has_buckets ? buckets : NULL};
    for (size_t lane = 0; lane < group->count; lane++) {
        if (has_buckets)
            search_clear_buckets(&buckets[lane]);
        group->limits[lane] = INT32_MAX;
        for (size_t i = 0; i < k; i++)
            search_set_hit(&hits[lane * k + i], (int32_t)(first_query + lane), -1, INT32_MAX);
    }
    search_scan(database, group, &out, cpu);
    for (size_t lane = 0; lane < group->count; lane++)
        if (has_buckets)
            search_sort_buckets(&buckets[lane], hits + lane * k, (int32_t)(first_query + lane));
        else
            search_sort(hits + lane * k, k);
}

static bool search_is_valid(const search_codes *list) {
    return (list->codes || !list->count) && list->count <= INT32_MAX && list->n_bytes &&
           list->n_bytes <= SEARCH_MAX_CODE_BYTES;
}

int halfhash_knn(const uint8_t *queries, size_t n_queries, const uint8_t *database,
                 size_t n_database, size_t n_bytes, size_t k, halfhash_hit *hits, uint32_t cpu) {
    const search_codes asked = {queries, n_queries, n_bytes},
                       known = {database, n_database, n_bytes};
    if (!search_is_valid(&asked) || !search_is_valid(&known) || !k || (n_queries && !hits))
        return HALFHASH_ERROR_ARGUMENT;
    search_group group;
    for (size_t first = 0; first < n_queries; first += SEARCH_GROUP) {
        search_next_group(&group, &asked, first);
        search_find_nearest(&known, &group, first, k, hits + first * k, cpu);
    }
    return HALFHASH_OK;
}

int halfhash_within(const uint8_t *queries, size_t n_queries, const uint8_t *database,
                    size_t n_database, size_t n_bytes, uint32_t radius, halfhash_hit *hits,
                    size_t capacity, size_t *count, uint32_t cpu) {
    const search_codes asked = {queries, n_queries, n_bytes},
                       known = {database, n_database, n_bytes};
    if (count)
        *count = 0;
    if (!search_is_valid(&asked) || !search_is_valid(&known) || !count || (capacity && !hits))
        return HALFHASH_ERROR_ARGUMENT;
    search_collector out = {hits, 0, 0, 0, capacity, NULL};
    search_group group;
    for (; out.first_query < n_queries; out.first_query += SEARCH_GROUP) {
        const size_t start = out.count;
        search_next_group(&group, &asked, out.first_query);
        for (size_t lane = 0; lane < group.count; lane++)
            group.limits[lane] = radius < INT32_MAX ? radius + 1 : INT32_MAX;
        search_scan(&known, &group, &out, cpu);
        if (start < out.count && out.count <= capacity)
            search_sort(hits + start, out.count - start);
    }
    *count = out.count;
    return out.count <= capacity ? HALFHASH_OK : HALFHASH_ERROR_CAPACITY;
}

static bool search_passes(const halfhash_hit *two_nearest, const halfhash_rules *rules) {
    const uint32_t d1 = (uint32_t)two_nearest[0].distance, d2 = (uint32_t)two_nearest[1].distance;
    return two_nearest[0].index >= 0 && d1 <= rules->max_distance &&
           (!rules->ratio_per_mille || two_nearest[1].index < 0 ||
            1000 * d1 < rules->ratio_per_mille * d2);
}

/* Exchanges each hit's query and index, and sorts the hits. */
static void search_reverse_hits(halfhash_hit *hits, size_t count) {
    for (size_t at = 0; at < count; at++)
        search_set_hit(&hits[at], hits[at].index, hits[at].query, hits[at].distance);
    search_sort(hits, count);
}

/* Of the matches that share a database code, only the nearest can be mutual. */
static size_t search_keep_one_per_code(halfhash_hit *hits, size_t count) {
    size_t kept = 0;
    search_reverse_hits(hits, count);
    int32_t last = -1;
    for (size_t at = 0; at < count; last = hits[at++].query)
        if (hits[at].query != last)
            search_copy_hit(&hits[kept++], &hits[at]);
    search_reverse_hits(hits, kept);
    return kept;
}

/* Searches back from the matches that are left, which needs no table of every code's nearest. */
static size_t search_keep_mutual(const search_codes *queries, const search_codes *database,
                                 halfhash_hit *hits, size_t count, uint32_t cpu) {
    size_t kept = 0;
    search_group group;
    halfhash_hit back[SEARCH_GROUP];
    /* With no more matches than codes, the search back costs no more than the search forward. */
    if (count > database->count)
        count = search_keep_one_per_code(hits, count);
    for (size_t first = 0; first < count; first += SEARCH_GROUP) {
        group.count = core_min_size(SEARCH_GROUP, count - first);
        for (size_t lane = 0; lane < group.count; lane++)
            group.codes[lane] =
                database->codes + (size_t)hits[first + lane].index * database->n_bytes;
        search_find_nearest(queries, &group, 0, 1, back, cpu);
        for (size_t lane = 0; lane < group.count; lane++)
            if (back[lane].index == hits[first + lane].query)
                search_copy_hit(&hits[kept++], &hits[first + lane]);
    }
    return kept;
}

int halfhash_match(const uint8_t *queries, size_t n_queries, const uint8_t *database,
                   size_t n_database, size_t n_bytes, const halfhash_rules *rules,
                   halfhash_hit *hits, size_t *count, uint32_t cpu) {
    static const halfhash_rules usual = {800, UINT32_MAX, 1};
    const search_codes asked = {queries, n_queries, n_bytes},
                       known = {database, n_database, n_bytes};
    rules = rules ? rules : &usual;
    if (count)
        *count = 0;
    if (!search_is_valid(&asked) || !search_is_valid(&known) || !count || (n_queries && !hits) ||
        rules->ratio_per_mille > 1000)
        return HALFHASH_ERROR_ARGUMENT;

    size_t found = 0;
    search_group group;
    halfhash_hit nearest[2 * SEARCH_GROUP];
    for (size_t first = 0; first < n_queries; first += SEARCH_GROUP) {
        search_next_group(&group, &asked, first);
        search_find_nearest(&known, &group, first, 2, nearest, cpu);
        for (size_t lane = 0; lane < group.count; lane++)
            if (search_passes(&nearest[2 * lane], rules))
                search_copy_hit(&hits[found++], &nearest[2 * lane]);
    }
    *count = rules->mutual ? search_keep_mutual(&asked, &known, hits, found, cpu) : found;
    return HALFHASH_OK;
}
