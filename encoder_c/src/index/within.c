/* Every row within a radius, by multi-index hashing (Norouzi, Punjani and Fleet, CVPR 2012).
 *
 * Each table sorts the rows by a key: some bits of the code that no other table uses. A code within
 * the radius differs from the query in few bits of at least one key, so only buckets near the
 * query's are read. A row's entry has a sketch, the 32 bits after the key, which turns most rows
 * away before their code is fetched. */
#include "../search/distance.h"
#include "index.h"

enum { INDEX_KEY_BITS = 16, INDEX_MAX_KEY_BITS = 24, INDEX_MAX_TABLES = 16 };

struct halfhash_tables {
    const halfhash_index *index;
    uint32_t n_sorts;
    size_t n_rows, n_tables, spacing; /* Table t's key starts at bit t * spacing. */
    uint32_t key_bits, sketch_mask;
    uint32_t *starts, *sketches, *rows; /* table after table */
};

static uint32_t index_sorts_of(const halfhash_index *index) {
    return index->editor ? index->editor->n_sorts : 0;
}

/* A table's key for a code, and above it the sketch, which runs round to the code's start. */
static uint64_t index_window(const halfhash_tables *tables, size_t table, const uint8_t *code) {
    const size_t n_bytes = tables->index->shape.n_bytes, bit = table * tables->spacing;
    uint64_t window = 0;
    if (n_bytes >= 8) {
        const size_t from = core_min_size(bit / 8, n_bytes - 8), wrapped = 8 * (bit / 8 - from);
        window = core_read_u64(code + from) >> wrapped | core_read_u64(code) << 1 << (63 - wrapped);
    } else {
        for (size_t i = 0; i < 8; i++)
            window |= (uint64_t)code[(bit / 8 + i) % n_bytes] << 8 * i;
    }
    return window >> bit % 8;
}

static uint32_t index_key_of(const halfhash_tables *tables, uint64_t window) {
    return (uint32_t)window & ((UINT32_C(1) << tables->key_bits) - 1);
}

static uint32_t index_sketch_of(const halfhash_tables *tables, uint64_t window) {
    return (uint32_t)(window >> tables->key_bits) & tables->sketch_mask;
}

static uint32_t *index_bucket_start(const halfhash_tables *tables, size_t table, uint32_t key) {
    return tables->starts + table * (((size_t)1 << tables->key_bits) + 1) + key;
}

static void index_take_tables(halfhash_tables *tables, const halfhash_index *index, uint32_t radius,
                              core_arena *memory) {
    const size_t stored_bits = 8 * index->shape.n_bytes;
    const size_t n_bits = index->model.header ? halfhash_model_bits(&index->model) : stored_bits;
    const size_t most = core_min_size(core_max_size(n_bits / INDEX_KEY_BITS, 1), INDEX_MAX_TABLES);
    tables->index = index;
    tables->n_sorts = index_sorts_of(index);
    tables->n_rows = index->shape.n_rows;
    tables->n_tables = radius < most ? (size_t)radius + 1 : most;
    tables->spacing = n_bits / tables->n_tables;
    const size_t key_bits = core_min_size(core_min_size(tables->spacing, INDEX_MAX_KEY_BITS),
                                          (size_t)core_log2((uint32_t)tables->n_rows));
    tables->key_bits = (uint32_t)key_bits;
    tables->sketch_mask =
        stored_bits - key_bits < 32 ? (UINT32_C(1) << (stored_bits - key_bits)) - 1 : UINT32_MAX;
    tables->starts = index_take_words(memory, tables->n_tables * (((size_t)1 << key_bits) + 1));
    tables->sketches = index_take_words(memory, tables->n_tables * tables->n_rows);
    tables->rows = index_take_words(memory, tables->n_tables * tables->n_rows);
}

static void index_fill_table(const halfhash_tables *tables, size_t table) {
    const halfhash_index *index = tables->index;
    const size_t n_keys = (size_t)1 << tables->key_bits, first = table * tables->n_rows;
    uint32_t *starts = index_bucket_start(tables, table, 0);
    core_fill_bytes(starts, 0, 4 * (n_keys + 1));
    for (size_t row = 0; row < tables->n_rows; row++)
        starts[index_key_of(tables,
                            index_window(tables, table, index_code_at(index, INDEX_CODES, row)))]++;
    for (size_t key = 0; key < n_keys; key++)
        starts[key + 1] += starts[key];
    for (size_t row = tables->n_rows; row--;) {
        const uint64_t window = index_window(tables, table, index_code_at(index, INDEX_CODES, row));
        const size_t entry = first + --starts[index_key_of(tables, window)];
        tables->sketches[entry] = index_sketch_of(tables, window);
        tables->rows[entry] = (uint32_t)row;
    }
}

size_t halfhash_index_tables_size(const halfhash_index *index, uint32_t radius) {
    if (!index || index->shape.n_rows > SIZE_MAX / 16 / INDEX_MAX_TABLES)
        return 0;
    halfhash_tables unused;
    core_arena counter = {NULL, 0};
    core_arena_take(&counter, sizeof unused);
    index_take_tables(&unused, index, radius, &counter);
    return core_arena_size(&counter);
}

int halfhash_index_tables(const halfhash_tables **tables, void *memory, size_t size,
                          const halfhash_index *index, uint32_t radius) {
    if (!tables)
        return HALFHASH_ERROR_ARGUMENT;
    *tables = NULL;
    const int status = core_check_memory(memory, size, halfhash_index_tables_size(index, radius));
    if (status != HALFHASH_OK)
        return status;
    core_arena pieces = {core_align(memory), 0};
    halfhash_tables *built = (halfhash_tables *)core_arena_take(&pieces, sizeof *built);
    index_take_tables(built, index, radius, &pieces);
    for (size_t table = 0; table < built->n_tables; table++)
        index_fill_table(built, table);
    *tables = built;
    return HALFHASH_OK;
}

size_t halfhash_index_scanned(const halfhash_index *index, const halfhash_tables *tables) {
    if (!index)
        return 0;
    const bool hold = tables && tables->index == index &&
                      tables->n_sorts == index_sorts_of(index) &&
                      tables->n_rows <= index->shape.n_rows;
    return index->shape.n_rows - (hold ? tables->n_rows : 0);
}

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
