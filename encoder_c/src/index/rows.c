/* The rows of an index that can be changed: finding one by its id, and sorting them by cell. */
#include "index.h"

/* The bucket that holds this id's last row, which may be removed, or else the empty one for it. */
static uint32_t *index_bucket_of(const halfhash_index *index, int64_t id) {
    const index_editor *editor = index->editor;
    uint32_t at = core_hash((uint64_t)id, editor->n_buckets);
    while (editor->by_id[at] != INDEX_NO_ROW && index_id_at(index, editor->by_id[at]) != id)
        at = at + 1 < editor->n_buckets ? at + 1 : 0;
    return &editor->by_id[at];
}

static bool index_is_live(const halfhash_index *index, uint32_t row) {
    return row != INDEX_NO_ROW && index_holds(index->editor->live, row);
}

static void index_remove_row(halfhash_index *index, uint32_t row) {
    if (index_is_live(index, row)) {
        index->editor->live[row / 32] &= ~(UINT32_C(1) << row % 32);
        index->count--;
    }
}

/* Makes `row` the one for its id, in place of any other. */
static void index_enter_row(halfhash_index *index, size_t row) {
    uint32_t *bucket = index_bucket_of(index, index_id_at(index, row));
    index_remove_row(index, *bucket);
    *bucket = (uint32_t)row;
    index->editor->live[row / 32] |= UINT32_C(1) << row % 32;
    index->count++;
}

/* Starts the hash table again, with the rows of a bitmap. */
static void index_enter_rows(halfhash_index *index, const uint32_t *rows) {
    index_editor *editor = index->editor;
    core_fill_bytes(editor->by_id, 0xFF, 4 * (size_t)editor->n_buckets);
    core_fill_bytes(editor->live, 0, index_bitmap_size(editor->max_rows));
    index->count = 0;
    for (size_t row = 0; row < index->shape.n_rows; row++)
        if (index_holds(rows, row))
            index_enter_row(index, row);
}

static void index_link(uint32_t *heads, uint32_t *next, size_t chain, size_t item) {
    next[item] = heads[chain];
    heads[chain] = (uint32_t)item;
}

static void index_swap(uint8_t *array, size_t width, size_t a, size_t b) {
    uint8_t *left = array + a * width, *right = array + b * width;
    for (size_t i = 0; i < width; i++) {
        const uint8_t kept = left[i];
        left[i] = right[i];
        right[i] = kept;
    }
}

/* Moves each row, or each cell's centre, to places[i], and drops those whose place is INDEX_NO_ROW.
 */
static void index_move(halfhash_index *index, int array, uint32_t *places, size_t count) {
    for (size_t at = 0; at < count; at++)
        for (uint32_t to; (to = places[at]) != at && to != INDEX_NO_ROW;) {
            index_swap(index->arrays[array], index->shape.n_bytes, at, to);
            if (array == INDEX_CODES) {
                index_swap(index->arrays[INDEX_NORMS], index->shape.norm_bytes, at, to);
                index_swap(index->arrays[INDEX_IDS], 8, at, to);
            }
            places[at] = places[to];
            places[to] = to;
        }
}

/* The number of removed rows, plus the number in chains. */
static size_t index_unsorted(const halfhash_index *index) {
    return 2 * index->shape.n_rows - index->count - index->editor->n_sorted;
}

static void index_sort_rows(halfhash_index *index) {
    index_editor *editor = index->editor;
    uint32_t *places = editor->next, placed = 0;
    for (size_t cell = 0, row = 0; cell < index->shape.n_cells; cell++) {
        for (const size_t end = index_start_at(index, INDEX_CELL_STARTS, cell + 1); row < end;
             row++)
            places[row] = index_holds(editor->live, row) ? placed++ : INDEX_NO_ROW;
        for (uint32_t chained; (chained = editor->heads[cell]) != INDEX_NO_ROW;) {
            editor->heads[cell] = editor->next[chained];
            places[chained] = index_holds(editor->live, chained) ? placed++ : INDEX_NO_ROW;
        }
        core_write_u32(index->arrays[INDEX_CELL_STARTS] + 4 * (cell + 1), placed);
    }
    index_move(index, INDEX_CODES, places, index->shape.n_rows);
    index->shape.n_rows = editor->n_sorted = placed;
    editor->n_sorts++;
    index_enter_rows(index, NULL);
}

HALFHASH_INTERNAL uint32_t halfhash_index_row_of(const halfhash_index *index, int64_t id) {
    const uint32_t row = *index_bucket_of(index, id);
    return index_is_live(index, row) ? row : INDEX_NO_ROW;
}

HALFHASH_INTERNAL void halfhash_index_renumber(halfhash_index *index, int shift,
                                               const uint32_t *numbers, size_t count) {
    index->next_id = 0;
    for (size_t row = 0; row < index->shape.n_rows; row++) {
        const uint64_t old = (uint64_t)index_id_at(index, row), high = old >> shift;
        if (high >= count || numbers[high] == INDEX_NO_ROW) {
            index_remove_row(index, (uint32_t)row);
        } else if (index_is_live(index, (uint32_t)row)) {
            const uint64_t id = old ^ (high ^ numbers[high]) << shift;
            core_write_bytes(index->arrays[INDEX_IDS] + 8 * row, id, 8);
            index->next_id = id < index->next_id ? index->next_id : id + 1;
        }
    }
    index_sort_rows(index);
}
