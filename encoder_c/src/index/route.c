/* Finds the cells that are nearest to a query, by way of the nearest groups. */
#include "index.h"

static void index_take_router(index_router *router, const halfhash_model *model,
                              const index_shape *shape, core_arena *memory) {
    router->code = (uint8_t *)core_arena_take(memory, shape->n_bytes);
    router->query = (uint8_t *)core_arena_take(memory, index_query_size(shape->n_bytes));
    router->decoding =
        core_arena_take(memory, shape->norm_bytes ? halfhash_decode_work_size(model) : 0);
    router->groups = index_take_words(memory, shape->n_groups);
    router->cells = index_take_words(memory, shape->n_cells + INDEX_SPARE_KEYS);
    router->spare = index_take_words(memory, shape->n_cells + INDEX_SPARE_KEYS);
    router->counts = index_take_words(memory, 8 * shape->n_bytes + 1);
}

static uint32_t index_least_key(const uint32_t *keys, size_t count) {
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < count; i++)
        least = keys[i] < least ? keys[i] : least;
    return least;
}

/* Writes the nearest `wanted` keys, or all if there are fewer, by a stable counting sort. It uses
 * `keys` up. */
static size_t index_sort_keys(uint32_t *sorted, uint32_t *keys, size_t count, size_t wanted,
                              uint32_t *counts) {
    wanted = core_min_size(wanted, count);
    if (wanted <= 1) {
        sorted[0] = index_least_key(keys, count);
        return wanted;
    }
    uint32_t most = 0;
    for (size_t i = 0; i < count; i++)
        most = keys[i] > most ? keys[i] : most;
    uint32_t distance = index_key_distance(index_least_key(keys, count));
    for (uint32_t d = distance; d <= index_key_distance(most); d++)
        counts[d] = 0;
    for (size_t i = 0; i < count; i++)
        counts[index_key_distance(keys[i])]++;
    for (uint32_t before = 0; before < wanted; distance++) {
        const uint32_t here = counts[distance];
        counts[distance] = before;
        before += here;
    }
    size_t n_near = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t key = keys[n_near] = keys[i];
        n_near += index_key_distance(key) < distance;
    }
    for (size_t i = 0; i < n_near; i++)
        sorted[counts[index_key_distance(keys[i])]++] = keys[i];
    return wanted;
}

/* Keys for every centre of an array. */
static size_t index_measure_all(const halfhash_index *index, int array, size_t count,
                                const uint8_t *query, uint32_t *keys) {
    index_run run;
    index_begin_run(&run, index->arrays[array], count, index->shape.n_bytes);
    return index->kernels.keep_near(&run, query, INT32_MAX, keys);
}

/* Leaves the keys of up to `wanted` cells in router->cells, nearest first, and counts them. It
 * measures about 4 sqrt(wanted * n_cells) centres. */
static size_t index_route(const halfhash_index *index, const index_router *router, size_t wanted) {
    const index_shape *shape = &index->shape;
    const uint32_t breadth = core_sqrt((uint32_t)shape->n_cells) * core_sqrt(16 * (uint32_t)wanted);
    uint32_t *keys = router->spare;
    if (breadth >= shape->n_cells) {
        index_measure_all(index, INDEX_CELL_CENTRES, shape->n_cells, router->query, keys);
        return index_sort_keys(router->cells, keys, shape->n_cells, wanted, router->counts);
    }
    index_measure_all(index, INDEX_GROUP_CENTRES, shape->n_groups, router->query, keys);
    index_sort_keys(router->groups, keys, shape->n_groups, shape->n_groups, router->counts);

    index_run run;
    index_begin_run(&run, index->arrays[INDEX_CELL_CENTRES], shape->n_cells, shape->n_bytes);
    uint32_t limit = INT32_MAX;
    size_t count = 0;
    for (size_t rank = 0, measured = 0; rank < shape->n_groups && measured < breadth; rank++) {
        const size_t group = index_key_place(router->groups[rank]);
        run.from = run.ahead = index_start_at(index, INDEX_GROUP_STARTS, group);
        run.to = index_start_at(index, INDEX_GROUP_STARTS, group + 1);
        if (run.to < run.from || (measured += run.to - run.from) > shape->n_cells)
            break;
        count += index->kernels.keep_near(&run, router->query, limit, keys + count);
        if (limit == INT32_MAX && count >= 4 * wanted) {
            index_sort_keys(router->cells, keys, count, wanted, router->counts);
            core_copy_bytes(keys, router->cells, 4 * wanted);
            count = wanted;
            limit = index_key_distance(keys[wanted - 1]);
        }
    }
    return index_sort_keys(router->cells, keys, count, wanted, router->counts);
}
