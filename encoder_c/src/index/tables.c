/* Builds the tables of multi-index hashing (Norouzi, Punjani and Fleet, CVPR 2012).
 *
 * Each table sorts the rows by a key: some bits of the code that no other table uses. A row's entry
 * also has a sketch, which is the 32 bits after the key. */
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
