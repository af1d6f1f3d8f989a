/* Every row within a radius, from the hash tables of tables.c and a scan of the rows they lack.
 *
 * A code within the radius differs from the query in few bits of at least one key, so only buckets
 * near the query's are read. The sketches there turn most rows away before their code is fetched.
 */
#include "../search/distance.h"
#include "index.h"

typedef struct {
    const halfhash_index *index;
    const halfhash_tables *tables;
    const halfhash_found *found;
    size_t count;
    uint32_t radius;
    uint8_t query[INDEX_MAX_BYTES + INDEX_VECTOR_BYTES];
    uint32_t sketch[INDEX_VECTOR_BYTES / 4];
    uint32_t keys[INDEX_RUN_ROWS + INDEX_SPARE_KEYS];
    uint64_t windows[INDEX_MAX_TABLES];
    /* Table t looks at keys that differ in fewer than reaches[t] bits. These sum to radius + 1. */
    uint32_t reaches[INDEX_MAX_TABLES];
} index_lookup;

static void index_report(index_lookup *lookup, size_t row, uint32_t distance) {
    if (!index_holds(index_live_rows(lookup->index), row))
        return;
    if (lookup->count < lookup->found->capacity) {
        lookup->found->ids[lookup->count] = index_id_at(lookup->index, row);
        lookup->found->distances[lookup->count] = (float)distance;
    }
    lookup->count += lookup->count < SIZE_MAX;
}

static void index_scan_rows(index_lookup *lookup, size_t from) {
    const halfhash_index *index = lookup->index;
    index_run run;
    index_begin_run(&run, index->arrays[INDEX_CODES], index->shape.n_rows, index->shape.n_bytes);
    for (; from < index->shape.n_rows; from = run.to) {
        run.from = run.origin = from;
        run.to = run.ahead = core_min_size(from + INDEX_RUN_ROWS, index->shape.n_rows);
        const size_t count =
            index->kernels.keep_near(&run, lookup->query, lookup->radius + 1, lookup->keys);
        for (size_t at = 0; at < count; at++)
            index_report(lookup, from + index_key_place(lookup->keys[at]),
                         index_key_distance(lookup->keys[at]));
    }
}

/* A row is reported by the first table that reaches it. */
static void index_verify(index_lookup *lookup, size_t table, size_t row) {
    const halfhash_index *index = lookup->index;
    const uint8_t *code = index_code_at(index, INDEX_CODES, row);
    CORE_PREFETCH(index->arrays[INDEX_IDS] + row * index->shape.id_bytes);
    const uint32_t distance = index->kernels.distance(lookup->query, code, index->shape.n_bytes);
    if (distance > lookup->radius)
        return;
    for (size_t earlier = 0; earlier < table; earlier++) {
        const uint64_t window = index_window(lookup->tables, earlier, code);
        const uint32_t differing = index_key_of(lookup->tables, window ^ lookup->windows[earlier]);
        if (search_count_ones((size_t)differing) < lookup->reaches[earlier])
            return;
    }
    index_report(lookup, row, distance);
}

/* Reads a bucket, and those whose keys also differ in some of the bits below `bit`. */
static void index_read_buckets(index_lookup *lookup, size_t table, uint32_t key, uint32_t n_flipped,
                               uint32_t bit) {
    const halfhash_tables *tables = lookup->tables;
    const uint32_t *starts = index_bucket_start(tables, table, key);
    const size_t first = table * tables->n_rows, end = first + starts[1];
    index_run run;
    index_begin_run(&run, (const uint8_t *)tables->sketches, tables->n_tables * tables->n_rows, 4);
    for (size_t from = first + starts[0]; from < end; from = run.to) {
        run.from = run.origin = run.ahead = from;
        run.to = core_min_size(from + INDEX_RUN_ROWS, end);
        const size_t count = lookup->index->kernels.keep_near(
            &run, (const uint8_t *)lookup->sketch, lookup->radius + 1 - n_flipped, lookup->keys);
        for (size_t at = 0; at < count; at++)
            index_verify(lookup, table, tables->rows[from + index_key_place(lookup->keys[at])]);
    }
    while (n_flipped + 1 < lookup->reaches[table] && bit--)
        index_read_buckets(lookup, table, key ^ UINT32_C(1) << bit, n_flipped + 1, bit);
}

static void index_read_tables(index_lookup *lookup) {
    const halfhash_tables *tables = lookup->tables;
    for (size_t table = 0; table < tables->n_tables && lookup->reaches[table]; table++) {
        const uint64_t window = lookup->windows[table] = index_window(tables, table, lookup->query);
        for (size_t i = 0; i < INDEX_VECTOR_BYTES / 4; i++)
            lookup->sketch[i] = index_sketch_of(tables, window);
        index_read_buckets(lookup, table, index_key_of(tables, window), 0, tables->key_bits);
    }
}

/* Shares the radius among the tables, and says whether they beat a scan. A bucket costs about as
 * much as a scan of 128 rows. */
static bool index_share_radius(index_lookup *lookup) {
    const halfhash_tables *tables = lookup->tables;
    const uint32_t n_tables = (uint32_t)tables->n_tables;
    uint64_t n_buckets = 0;
    for (uint32_t table = 0; table < n_tables; table++) {
        lookup->reaches[table] = (lookup->radius + n_tables - table) / n_tables;
        for (uint32_t n = 0, ways = 1; n < lookup->reaches[table] && n <= tables->key_bits; n++) {
            n_buckets += ways;
            ways = ways * (tables->key_bits - n) / (n + 1);
        }
    }
    return n_buckets * (128 + (tables->n_rows >> tables->key_bits)) < tables->n_rows;
}

/* Asks the memory for a later query's buckets: first for their starts, and then for their entries.
 */
static void index_fetch_early(const halfhash_tables *tables, const uint8_t *code, bool entries) {
    for (size_t table = 0; table < tables->n_tables; table++) {
        const uint32_t key = index_key_of(tables, index_window(tables, table, code));
        const uint32_t *start = index_bucket_start(tables, table, key);
        if (!entries) {
            CORE_PREFETCH(start);
            continue;
        }
        /* A kernel reads a whole vector, even of the last entry. */
        const size_t first = table * tables->n_rows, last = tables->n_tables * tables->n_rows;
        const size_t end = core_min_size(first + core_min_size(start[1], start[0] + 64) + 16, last);
        for (size_t entry = first + start[0]; entry < end; entry += 16)
            CORE_PREFETCH(tables->sketches + entry);
        CORE_PREFETCH(tables->rows + first + start[0]);
    }
}

int halfhash_index_within(const halfhash_index *index, const halfhash_tables *tables,
                          const uint8_t *codes, size_t n_codes, uint32_t radius,
                          const halfhash_found *found) {
    if (!index || (n_codes && !codes) || !found || !found->offsets ||
        (found->capacity && (!found->ids || !found->distances)))
        return HALFHASH_ERROR_ARGUMENT;
    const size_t n_bytes = index->shape.n_bytes;
    index_lookup lookup;
    lookup.index = index;
    lookup.tables = tables;
    lookup.found = found;
    lookup.count = found->offsets[0] = 0;
    lookup.radius = radius < 8 * n_bytes ? radius : 8 * (uint32_t)n_bytes;
    size_t n_hashed = index->shape.n_rows - halfhash_index_scanned(index, tables);
    n_hashed = n_hashed && index_share_radius(&lookup) ? n_hashed : 0;

    for (size_t at = 0; at < n_codes; at++) {
        index_repeat_query(lookup.query, codes + at * n_bytes, n_bytes);
        if (n_hashed && at + 8 < n_codes) {
            index_fetch_early(tables, codes + (at + 8) * n_bytes, false);
            index_fetch_early(tables, codes + (at + 4) * n_bytes, true);
        }
        if (n_hashed)
            index_read_tables(&lookup);
        index_scan_rows(&lookup, n_hashed);
        const size_t first = found->offsets[at], end = found->offsets[at + 1] = lookup.count;
        if (first < end && end <= found->capacity) {
            const index_results results = {found->ids + first, found->distances + first,
                                           end - first};
            index_sort_results(&results);
        }
    }
    return lookup.count <= found->capacity ? HALFHASH_OK : HALFHASH_ERROR_CAPACITY;
}
