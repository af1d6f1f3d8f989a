/* The k nearest rows. The nearest cells give a shortlist by Hamming distance, and a decoder then
 * scores that with the query's own values. */
#include "index.h"

enum { INDEX_RUN_ROWS = 256 /* for one call of a kernel */, INDEX_LISTED_ROWS = 2048 };

/* It scores 120 + 8 k codes of 48 bytes. Shorter codes rank worse and cost less, so it scores up to
 * three times as many of those. */
enum { INDEX_SHORTLIST = 120, INDEX_SHORTLIST_PER_RESULT = 8, INDEX_SHORTLIST_BYTES = 48 };

typedef struct {
    const halfhash_index *index;
    index_router router;
    const uint32_t *allowed; /* a bitmap of rows */
    size_t n_allowed;
    bool decodes;
    size_t k;
    index_results best;
    /* router.counts has the rows seen at each distance. `n_near` of them are nearer than `limit`,
     * which is the least that keeps `wanted`. */
    uint32_t limit;
    size_t n_near, wanted;
    uint32_t *keys, *rows, *distances;
    float *scores;
    size_t n_listed, room;
} index_finder;

static void index_drop_far_rows(index_finder *finder) {
    size_t kept = 0;
    for (size_t at = 0, count = finder->n_listed; at < count; at++) {
        const uint32_t distance = finder->distances[kept] = finder->distances[at];
        finder->rows[kept] = finder->rows[at];
        kept += distance < finder->limit;
    }
    finder->n_listed = kept;
}

static void index_offer_listed(index_finder *finder) {
    const halfhash_index *index = finder->index;
    if (finder->decodes)
        halfhash_decode_score(index->decoder, finder->router.decoding, index->arrays[INDEX_CODES],
                              index->arrays[INDEX_NORMS], finder->rows, finder->n_listed,
                              finder->scores);
    else
        for (size_t at = 0; at < finder->n_listed; at++)
            CORE_PREFETCH(index->arrays[INDEX_IDS] + finder->rows[at] * index->shape.id_bytes);
    for (size_t at = 0; at < finder->n_listed; at++)
        index_offer(&finder->best, finder->k, index, finder->rows[at],
                    finder->decodes ? finder->scores[at] : (float)finder->distances[at]);
    finder->n_listed = 0;
}

/* Lists the rows of `count` keys, whose places count from `origin`. */
static void index_list(index_finder *finder, size_t count, size_t origin) {
    if (finder->n_listed + count > finder->room) {
        index_drop_far_rows(finder);
        if (finder->n_listed + count > finder->room / 2)
            index_offer_listed(finder);
    }
    const uint32_t *keys = finder->keys, *allowed = finder->allowed;
    uint32_t *counts = finder->router.counts, *rows = finder->rows, *distances = finder->distances;
    size_t n_listed = finder->n_listed;
    for (size_t at = 0; at < count; at++) {
        const size_t row = origin + index_key_place(keys[at]);
        const uint32_t distance = index_key_distance(keys[at]);
        if (index_holds(allowed, row)) {
            rows[n_listed] = (uint32_t)row;
            distances[n_listed++] = distance;
            counts[distance]++;
        }
    }
    size_t n_near = finder->n_near + n_listed - finder->n_listed;
    uint32_t limit = finder->limit;
    while (n_near - counts[limit - 1] >= finder->wanted)
        n_near -= counts[--limit];
    finder->n_near = n_near;
    finder->limit = limit;
    finder->n_listed = n_listed;
}

/* `ahead` is where the next call will start. */
static void index_visit_rows(index_finder *finder, size_t from, size_t to, size_t ahead) {
    const halfhash_index *index = finder->index;
    const bool is_sparse = finder->n_allowed < index->count / 32;
    index_run run;
    index_begin_run(&run, index->arrays[INDEX_CODES], index->shape.n_rows, index->shape.n_bytes);
    for (size_t at = from; at < to; at = run.to) {
        /* A short first run sets a limit soon. */
        const size_t most = finder->n_near < finder->wanted ? 32 : INDEX_RUN_ROWS;
        run.to = core_min_size(to, is_sparse ? (at | 31) + 1 : at + most);
        if (is_sparse && !finder->allowed[at / 32])
            continue;
        run.from = run.origin = at;
        run.ahead = ahead + (at - from);
        const size_t count =
            index->kernels.keep_near(&run, finder->router.query, finder->limit, finder->keys);
        if (count)
            index_list(finder, count, at);
    }
}

static void index_visit_chain(index_finder *finder, size_t cell) {
    const halfhash_index *index = finder->index;
    const index_editor *editor = index->editor;
    for (uint32_t row = editor->heads[cell]; row != INDEX_NO_ROW; row = editor->next[row]) {
        const uint32_t distance = index->kernels.distance(
            finder->router.query, index_code_at(index, INDEX_CODES, row), index->shape.n_bytes);
        finder->keys[0] = distance << INDEX_PLACE_BITS;
        if (distance < finder->limit)
            index_list(finder, 1, row);
    }
}

/* Rows that are much nearer than the next centre make it unlikely that its cell holds better ones.
 * The cells allowed fall with the fourth power of that ratio, down to a sixteenth of those planned.
 */
static bool index_has_enough(const index_finder *finder, size_t rank, size_t n_cells) {
    const uint32_t centre = index_key_distance(finder->router.cells[rank]), found = finder->limit;
    const uint32_t ratio = (centre * centre << 6) / (found * found); /* squared, in 64ths */
    return 16 * rank > n_cells &&
           (ratio >> 16 || (uint64_t)(ratio * ratio) * rank > (uint64_t)n_cells * 3 * 64 * 64);
}

/* A kernel fetches the next cell's codes early, but nothing comes before the first cell. */
static void index_fetch_cell(const halfhash_index *index, size_t cell) {
    const size_t n_bytes = index->shape.n_bytes;
    const size_t from = index_start_at(index, INDEX_CELL_STARTS, cell) * n_bytes;
    const size_t to = index_start_at(index, INDEX_CELL_STARTS, cell + 1) * n_bytes;
    for (size_t at = from; at < core_min_size(to, from + 4096); at += 64)
        CORE_PREFETCH(index->arrays[INDEX_CODES] + at);
}

static void index_visit_cells(index_finder *finder, size_t n_cells) {
    const halfhash_index *index = finder->index;
    const uint32_t *cells = finder->router.cells;
    if (n_cells)
        index_fetch_cell(index, index_key_place(cells[0]));
    for (size_t rank = 0; rank < n_cells && !index_has_enough(finder, rank, n_cells); rank++) {
        const size_t cell = index_key_place(cells[rank]);
        const size_t next = index_key_place(cells[rank + (rank + 1 < n_cells)]);
        index_visit_rows(finder, index_start_at(index, INDEX_CELL_STARTS, cell),
                         index_start_at(index, INDEX_CELL_STARTS, cell + 1),
                         index_start_at(index, INDEX_CELL_STARTS, next));
        if (index->editor)
            index_visit_chain(finder, cell);
    }
}

/* Looks in the nearest cells, and again in more while they hold too few rows. Beyond two thirds of
 * the cells, a scan is as quick. */
static void index_find(index_finder *finder, size_t n_cells) {
    const halfhash_index *index = finder->index;
    const size_t n_distances = 8 * index->shape.n_bytes + 1;
    for (bool scans = false; !scans; n_cells *= 4) {
        scans = 3 * n_cells > 2 * index->shape.n_cells;
        const size_t n_routed = scans ? 0 : index_route(index, &finder->router, n_cells);
        /* By words, since a build for size would not widen a loop of bytes. */
        for (size_t distance = 0; distance < n_distances; distance++)
            finder->router.counts[distance] = 0;
        finder->limit = (uint32_t)n_distances;
        finder->n_near = finder->n_listed = finder->best.count = 0;
        if (scans)
            index_visit_rows(finder, 0, index->shape.n_rows, 128);
        index_visit_cells(finder, n_routed);
        if (finder->n_near >= core_min_size(finder->k, finder->n_allowed))
            break;
    }
    index_drop_far_rows(finder);
    index_offer_listed(finder);
}

static void index_finish(index_finder *finder) {
    const uint32_t infinity = 0x7F800000;
    const index_results *best = &finder->best;
    for (size_t at = 0; finder->decodes && at < best->count; at++)
        best->distances[at] = halfhash_decode_distance(
            finder->index->decoder, finder->router.decoding, best->distances[at]);
    index_sort_results(best);
    for (size_t at = best->count; at < finder->k; at++) {
        best->ids[at] = -1;
        best->distances[at] = core_f32_at((const uint8_t *)&infinity, 0);
    }
}

/* The slot of a hash set that holds `id`, or else the empty one for it, which holds -1. */
static int64_t *index_slot_of(int64_t *set, size_t n_slots, int64_t id) {
    size_t at = (size_t)core_hash((uint64_t)id, (uint32_t)n_slots);
    while (set[at] != -1 && set[at] != id)
        at = at + 1 < n_slots ? at + 1 : 0;
    return &set[at];
}

/* Turns the allowed ids into a bitmap of rows, if the arena has memory. */
static void index_take_filter(index_finder *finder, const halfhash_search *search,
                              core_arena *memory) {
    const halfhash_index *index = finder->index;
    const size_t n_slots = search->n_allowed + search->n_allowed / 2 + 256;
    int64_t *set = (int64_t *)core_arena_take(memory, 8 * n_slots);
    uint32_t *bitmap = (uint32_t *)core_arena_take(memory, index_bitmap_size(index->shape.n_rows));
    if (!memory->base)
        return;
    core_fill_bytes(set, 0xFF, 8 * n_slots);
    core_fill_bytes(bitmap, 0, index_bitmap_size(index->shape.n_rows));
    for (size_t at = 0; at < search->n_allowed; at++)
        *index_slot_of(set, n_slots, search->allowed[at]) = search->allowed[at];
    finder->n_allowed = 0;
    for (size_t row = 0; row < index->shape.n_rows; row++)
        if (*index_slot_of(set, n_slots, index_id_at(index, row)) != -1 &&
            index_holds(finder->allowed, row)) {
            bitmap[row / 32] |= UINT32_C(1) << row % 32;
            finder->n_allowed++;
        }
    finder->allowed = bitmap;
}

static void index_take_finder(index_finder *finder, const halfhash_index *index,
                              const halfhash_search *search, core_arena *memory) {
    finder->index = index;
    finder->k = search->k;
    finder->allowed = index_live_rows(index);
    finder->n_allowed = index->count;
    finder->room = index->decoder ? INDEX_LISTED_ROWS : 2 * INDEX_RUN_ROWS;
    index_take_router(&finder->router, &index->model, &index->shape, memory);
    finder->keys = index_take_words(memory, INDEX_RUN_ROWS + INDEX_SPARE_KEYS);
    finder->rows = index_take_words(memory, finder->room);
    finder->distances = index_take_words(memory, finder->room);
    finder->scores = (float *)core_arena_take(memory, index->decoder ? 4 * finder->room : 0);
    if (search->allowed)
        index_take_filter(finder, search, memory);
}

/* `amount` rounded up, from 1 to `most`. */
static size_t index_at_most(float amount, size_t most) {
    return amount < (float)most ? core_min_size((size_t)amount + 1, most) : core_max_size(most, 1);
}

/* Sets the shortlist's length, and returns the number of cells to look in. A filter leaves fewer
 * rows in each, so it takes more of them. */
static size_t index_plan(index_finder *finder, float effort) {
    const halfhash_index *index = finder->index;
    /* The sums fit 32 bits, which any CPU turns into floats without the compiler's library. */
    const uint32_t k = (uint32_t)core_min_size(core_min_size(finder->k, index->count),
                                               (size_t)(UINT32_C(1) << 26));
    const uint32_t thirds = 3 * INDEX_SHORTLIST_BYTES / (uint32_t)index->shape.n_bytes;
    const uint32_t n_scored = (INDEX_SHORTLIST + INDEX_SHORTLIST_PER_RESULT * k) / 3 *
                              (thirds < 3   ? 3
                               : thirds < 9 ? thirds
                                            : 9);
    const size_t shortlist = index_at_most(effort * (float)n_scored, index->count);
    finder->wanted = core_max_size(finder->k, finder->decodes ? shortlist : 1);
    const float share =
        effort * (float)index_usual_rows(index, k) / (float)core_max_size(finder->n_allowed, 1);
    return index_at_most(share * (float)index->shape.n_cells, index->shape.n_cells);
}

size_t halfhash_index_search_size(const halfhash_index *index, const halfhash_search *search) {
    /* On the bits, as for core_is_finite: the effort is neither negative nor NaN. */
    if (!index || !search || !search->k ||
        core_u32_at((const uint8_t *)&search->effort, 0) > 0x7F800000 ||
        (search->allowed &&
         (search->n_allowed > SIZE_MAX / 32 || (uint64_t)search->n_allowed >> 31)))
        return 0;
    index_finder unused;
    core_arena counter = {NULL, 0};
    index_take_finder(&unused, index, search, &counter);
    return core_arena_size(&counter);
}

int halfhash_index_search(const halfhash_index *index, const halfhash_rows *queries,
                          const halfhash_search *search, int64_t *ids, float *distances,
                          void *memory, size_t size) {
    int status = core_check_memory(memory, size, halfhash_index_search_size(index, search));
    if (status != HALFHASH_OK || (status = index_check_rows(index, queries)) != HALFHASH_OK)
        return status;
    if (queries->count && (!ids || !distances))
        return HALFHASH_ERROR_ARGUMENT;
    index_finder finder;
    core_arena pieces = {core_align(memory), 0};
    index_take_finder(&finder, index, search, &pieces);
    finder.decodes = index->decoder && queries->type != HALFHASH_TYPE_CODE;
    const size_t n_cells = index_plan(&finder, search->effort > 0 ? search->effort : 1);
    const index_router *router = &finder.router;
    for (size_t at = 0; at < queries->count; at++) {
        const uint8_t *row = index_row_at(index, queries, at);
        if (finder.decodes)
            halfhash_decode_query(index->decoder, row, (encode_type)queries->type, router->code,
                                  router->decoding);
        else
            index_encode(index, row, queries->type, router->code);
        index_repeat_query(router->query, router->code, index->shape.n_bytes);
        finder.best.ids = ids + at * search->k;
        finder.best.distances = distances + at * search->k;
        index_find(&finder, n_cells);
        index_finish(&finder);
    }
    return HALFHASH_OK;
}
