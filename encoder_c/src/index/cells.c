/* Trains the cells by k-majority: k-means on codes, where each bit of a centre goes by vote. Groups
 * are trained in the same way on the cells' centres. */
#include "index.h"

/* About n^(2/3) / 2. It changes only at powers of 2, so that training is rare. `thirds` holds
 * 2^(-2/3), 2^(-1/3) and 1, in 256ths. */
static size_t index_cells_for(size_t n_rows) {
    static const uint32_t thirds[3] = {161, 203, 256};
    const uint32_t log = core_log2((uint32_t)n_rows);
    const uint32_t n_cells = (thirds[2 * log % 3] << 2 * log / 3 >> 8);
    return log < 11 ? 1 : (size_t)(n_cells < INDEX_MAX_CELLS ? n_cells : INDEX_MAX_CELLS);
}

static size_t index_groups_for(size_t n_cells) { return (size_t)core_sqrt((uint32_t)n_cells); }

/* Puts every row in one cell, which needs no chain. */
static void index_drop_cells(halfhash_index *index) {
    index->shape.n_cells = index->shape.n_groups = 1;
    index->editor->n_sorted = index->shape.n_rows;
    index->editor->heads[0] = INDEX_NO_ROW;
    index->until_training = 0;
    for (int array = INDEX_CELL_CENTRES; array <= INDEX_GROUP_STARTS; array++)
        core_fill_bytes(index->arrays[array], 0, (size_t)index_array_size(&index->shape, array));
    core_write_u32(index->arrays[INDEX_CELL_STARTS] + 4, index->shape.n_rows);
    core_write_u32(index->arrays[INDEX_GROUP_STARTS] + 4, 1);
}

static void index_chain_row(halfhash_index *index, size_t row) {
    index_editor *editor = index->editor;
    const index_router *router = &editor->router;
    index_repeat_query(router->query, index_code_at(index, INDEX_CODES, row), index->shape.n_bytes);
    index_route(index, router, 1);
    index_link(editor->heads, editor->next, index_key_place(router->cells[0]), row);
}

/* Gives each bit of `centre` the majority of a chain of codes. A tie leaves it. */
static void index_vote(const halfhash_index *index, uint8_t *centre, int array, uint32_t head,
                       const uint32_t *next) {
    const size_t n_bytes = index->shape.n_bytes;
    uint32_t *ones = index->editor->ones, count = 0;
    core_fill_bytes(ones, 0, 32 * n_bytes);
    for (uint32_t at = head; at != INDEX_NO_ROW; at = next[at], count++) {
        const uint8_t *code = index_code_at(index, array, at);
        for (size_t bit = 0; bit < 8; bit++)
            for (size_t byte = 0; byte < n_bytes; byte++)
                ones[bit * n_bytes + byte] += (uint32_t)(code[byte] >> bit & 1);
    }
    for (size_t bit = 0; bit < 8; bit++)
        for (size_t byte = 0; byte < n_bytes; byte++) {
            const uint32_t votes = 2 * ones[bit * n_bytes + byte] + (centre[byte] >> bit & 1u);
            centre[byte] =
                (uint8_t)((centre[byte] & ~(1u << bit)) | (unsigned)(votes > count) << bit);
        }
}

/* One of the codes in the `part`-th of `n_parts` equal stretches of `count`. */
static size_t index_draw(uint32_t *seed, size_t part, size_t n_parts, size_t count) {
    /* A 64-bit division would need the compiler's library on a 32-bit CPU. */
    const size_t length = count / n_parts, n_longer = count % n_parts;
    const size_t from = part * length + core_min_size(part, n_longer);
    return from + (size_t)core_random(seed, (uint32_t)(length + (part < n_longer)));
}

static void index_set_centre(halfhash_index *index, int centres, size_t at, size_t from) {
    const int codes = centres == INDEX_CELL_CENTRES ? INDEX_CODES : INDEX_CELL_CENTRES;
    core_copy_bytes(index_code_at(index, centres, at), index_code_at(index, codes, from),
                    index->shape.n_bytes);
}

/* Moves the groups' centres, and sorts the cells by group. */
static void index_group_cells(halfhash_index *index) {
    const index_shape *shape = &index->shape;
    index_editor *editor = index->editor;
    const index_router *router = &editor->router;
    for (int round = 0; round < 2; round++) {
        core_fill_bytes(editor->group_heads, 0xFF, 4 * shape->n_groups);
        for (size_t cell = 0; cell < shape->n_cells; cell++) {
            index_repeat_query(router->query, index_code_at(index, INDEX_CELL_CENTRES, cell),
                               shape->n_bytes);
            index_measure_all(index, INDEX_GROUP_CENTRES, shape->n_groups, router->query,
                              router->spare);
            const size_t group = index_key_place(index_least_key(router->spare, shape->n_groups));
            index_link(editor->group_heads, editor->next_cell, group, cell);
        }
        for (size_t group = 0; group < shape->n_groups; group++)
            index_vote(index, index_code_at(index, INDEX_GROUP_CENTRES, group), INDEX_CELL_CENTRES,
                       editor->group_heads[group], editor->next_cell);
    }
    uint32_t *places = editor->next_cell, placed = 0;
    for (size_t group = 0; group < shape->n_groups; group++) {
        for (uint32_t cell; (cell = editor->group_heads[group]) != INDEX_NO_ROW;) {
            editor->group_heads[group] = editor->next_cell[cell];
            places[cell] = placed++;
        }
        core_write_u32(index->arrays[INDEX_GROUP_STARTS] + 4 * (group + 1), placed);
    }
    index_move(index, INDEX_CELL_CENTRES, places, shape->n_cells);
}

/* Chains about `per_cell` rows to each cell, or all the rows if there are no more. */
static void index_chain_sample(halfhash_index *index, size_t per_cell, uint32_t *seed) {
    const size_t n_rows = index->shape.n_rows, n_cells = index->shape.n_cells;
    const size_t n_drawn = per_cell <= n_rows / n_cells ? per_cell * n_cells : n_rows;
    index_group_cells(index);
    core_fill_bytes(index->editor->heads, 0xFF, 4 * n_cells);
    for (size_t part = 0; part < n_drawn; part++)
        index_chain_row(index, index_draw(seed, part, n_drawn, n_rows));
}

static void index_train(halfhash_index *index) {
    static const uint8_t rows_per_cell[] = {16, 16, 32, 32, 64, 128};
    index_shape *shape = &index->shape;
    index_editor *editor = index->editor;
    index_drop_cells(index);
    if (index_unsorted(index))
        index_sort_rows(index);
    shape->n_cells = index_cells_for(shape->n_rows);
    shape->n_groups = index_groups_for(shape->n_cells);
    if (shape->n_cells == 1)
        return;

    uint32_t seed = 0;
    for (size_t cell = 0; cell < shape->n_cells; cell++)
        index_set_centre(index, INDEX_CELL_CENTRES, cell,
                         index_draw(&seed, cell, shape->n_cells, shape->n_rows));
    for (size_t group = 0; group < shape->n_groups; group++)
        index_set_centre(index, INDEX_GROUP_CENTRES, group,
                         index_draw(&seed, group, shape->n_groups, shape->n_cells));
    for (size_t round = 0; round < sizeof rows_per_cell; round++) {
        index_chain_sample(index, rows_per_cell[round], &seed);
        for (size_t cell = 0; cell < shape->n_cells; cell++)
            if (editor->heads[cell] == INDEX_NO_ROW)
                index_set_centre(index, INDEX_CELL_CENTRES, cell,
                                 core_random(&seed, (uint32_t)shape->n_rows));
            else
                index_vote(index, index_code_at(index, INDEX_CELL_CENTRES, cell), INDEX_CODES,
                           editor->heads[cell], editor->next);
    }
    index_chain_sample(index, SIZE_MAX, &seed);
    core_fill_bytes(index->arrays[INDEX_CELL_STARTS], 0, 4 * (shape->n_cells + 1));
    index_sort_rows(index);
    index->until_training = (uint32_t)index->count;
}

/* Restores the order after changes. It waits for a share of the rows to change, so that its time
 * for each change does not grow. With `fully`, it leaves the index as a file holds it. */
static void index_tidy(halfhash_index *index, bool fully) {
    const size_t n_cells = index->shape.n_cells;
    if (n_cells < index_cells_for(index->count) ||
        n_cells > index_cells_for(fully ? index->count : 2 * index->count))
        index_train(index);
    else if (index_unsorted(index) > (fully ? 0 : index->count / 16))
        index_sort_rows(index);
}
