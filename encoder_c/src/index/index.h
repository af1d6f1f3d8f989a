/* An index in memory, and what the files of this module share.
 *
 * Rows are sorted by cell, and cells by group. Each has a centre, which is a code. A row that was
 * added since the last sort stands after the sorted ones, in a chain from its cell. A removed row
 * keeps its place until the next sort. A small index has one cell. */
#ifndef HALFHASH_INDEX_INDEX_H
#define HALFHASH_INDEX_INDEX_H

#include "../../include/halfhash_index.h"
#include "../core/arena.h"
#include "../core/numbers.h"
#include "../decode/decoder.h"
#include "kernels.h"

#define INDEX_NO_ROW UINT32_MAX
#define INDEX_MAX_CELLS (UINT32_C(1) << INDEX_PLACE_BITS)

/* The arrays, in the order and the form of a file. */
enum {
    INDEX_CODES,
    INDEX_CELL_CENTRES,
    INDEX_GROUP_CENTRES,
    INDEX_CELL_STARTS,
    INDEX_GROUP_STARTS,
    INDEX_NORMS,
    INDEX_IDS,
    INDEX_ARRAY_COUNT
};

typedef struct {
    size_t n_rows; /* with the removed ones */
    size_t n_cells, n_groups;
    size_t n_bytes, norm_bytes, id_bytes;
} index_shape;

/* Working memory to turn a row into a query, and to find its nearest cells. */
typedef struct {
    uint8_t *code, *query;
    void *decoding;
    uint32_t *groups, *cells, *spare; /* lists of keys, as kernels.h defines them */
    uint32_t *counts;                 /* one for each distance */
} index_router;

/* What only an index that can be changed has. */
typedef struct {
    size_t capacity, max_rows, n_sorted;
    uint32_t *live;         /* a bit for each row */
    uint32_t *heads, *next; /* the chains: a first row for each cell, and a next for each row */
    uint32_t *by_id;        /* a hash table of rows */
    uint32_t n_buckets;
    uint32_t n_sorts;                         /* Row numbers hold until this changes. */
    uint32_t *group_heads, *next_cell, *ones; /* for training */
    index_router router;
} index_editor;

struct halfhash_index {
    halfhash_model model; /* Its header is NULL if there is none. */
    const halfhash_encoder *encoder;
    const decode_decoder *decoder; /* A model gives one of these two. */
    index_kernels kernels;
    uint32_t cpu;
    int metric;
    size_t count;
    index_shape shape;
    uint8_t *arrays[INDEX_ARRAY_COUNT];
    uint64_t id_base, next_id;
    uint32_t until_training; /* rows to add before the centres are stale */
    /* An opened index has a file, and any other has an editor. */
    const uint8_t *file;
    size_t file_size;
    index_editor *editor;
};

static inline uint64_t index_array_size(const index_shape *shape, int array) {
    const uint64_t n_rows = shape->n_rows, n_cells = shape->n_cells, n_groups = shape->n_groups;
    switch (array) {
    case INDEX_CODES:
        return n_rows * shape->n_bytes;
    case INDEX_CELL_CENTRES:
        return n_cells * shape->n_bytes;
    case INDEX_GROUP_CENTRES:
        return n_groups * shape->n_bytes;
    case INDEX_CELL_STARTS:
        return 4 * (n_cells + 1);
    case INDEX_GROUP_STARTS:
        return 4 * (n_groups + 1);
    case INDEX_NORMS:
        return n_rows * shape->norm_bytes;
    default:
        return n_rows * shape->id_bytes;
    }
}

/* `array` holds codes or centres. */
static inline uint8_t *index_code_at(const halfhash_index *index, int array, size_t at) {
    return index->arrays[array] + at * index->shape.n_bytes;
}

static inline int64_t index_id_at(const halfhash_index *index, size_t row) {
    const size_t width = index->shape.id_bytes;
    const uint64_t id =
        index->id_base + core_read_bytes(index->arrays[INDEX_IDS] + row * width, width);
    return id >> 63 ? -(int64_t)~id - 1 : (int64_t)id;
}

/* A cell's first row, or a group's first cell. A damaged file may hold any number. */
static inline size_t index_start_at(const halfhash_index *index, int array, size_t at) {
    const size_t most = array == INDEX_CELL_STARTS ? index->shape.n_rows : index->shape.n_cells;
    const uint32_t start = core_read_u32(index->arrays[array] + 4 * at);
    return start < most ? (size_t)start : most;
}

/* The rows that a search for k results, below 2^26, measures at the usual effort. */
static inline uint32_t index_usual_rows(const halfhash_index *index, uint32_t k) {
    return 40 * core_sqrt((uint32_t)index->count) + 20 * k + 1;
}

static inline size_t index_bitmap_size(size_t n_rows) { return (n_rows / 32 + 1) * 4; }

/* A NULL bitmap holds every row. */
static inline bool index_holds(const uint32_t *bitmap, size_t row) {
    return !bitmap || bitmap[row / 32] >> row % 32 & 1;
}

static inline const uint32_t *index_live_rows(const halfhash_index *index) {
    return index->count < index->shape.n_rows ? index->editor->live : NULL;
}

static inline void index_begin_run(index_run *run, const uint8_t *codes, size_t count,
                                   size_t n_bytes) {
    run->list.codes = codes;
    run->list.count = run->to = count;
    run->list.n_bytes = n_bytes;
    run->from = run->origin = run->ahead = 0;
}

/* The row of an id, or INDEX_NO_ROW. This and the next take an index that can be changed. */
HALFHASH_INTERNAL uint32_t halfhash_index_row_of(const halfhash_index *index, int64_t id);

/* Replaces the part of each id above its low `shift` bits, n, by numbers[n]. A row is removed if n
 * is not below `count`, or its number is INDEX_NO_ROW. */
HALFHASH_INTERNAL void halfhash_index_renumber(halfhash_index *index, int shift,
                                               const uint32_t *numbers, size_t count);

static inline uint32_t *index_take_words(core_arena *memory, size_t count) {
    return (uint32_t *)core_arena_take(memory, 4 * count);
}

#endif
