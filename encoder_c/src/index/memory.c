/* Lays an index out in the caller's memory: a new one, or a copy. */
#include "../encode/embedded.h"
#include "index.h"

static size_t index_norm_bytes(const halfhash_model *model) {
    return encode_blob_size(model) && halfhash_decode_is_present(model) ? DECODE_NORM_BYTES : 0;
}

/* Prepares the kernels, and the encoder or decoder of the index's model. */
static void index_prepare(halfhash_index *index, uint32_t cpu, bool adds, core_arena *memory) {
    const halfhash_model *model = &index->model;
    index->cpu = cpu;
    index_choose_kernels(&index->kernels, cpu);
    if (index->shape.norm_bytes) {
        const bool cosine = index->metric == HALFHASH_METRIC_COSINE;
        index->decoder = halfhash_decode_prepare(model, cosine, adds, cpu, memory);
    } else if (model->header) {
        index->encoder = encode_take_encoder(model, cpu, memory);
    }
}

static void index_take_editor(index_editor *editor, const halfhash_model *model,
                              const index_shape *most, core_arena *memory) {
    editor->max_rows = most->n_rows;
    editor->n_buckets = (uint32_t)(most->n_rows + most->n_rows / 2 + 1);
    editor->live = (uint32_t *)core_arena_take(memory, index_bitmap_size(most->n_rows));
    editor->heads = index_take_words(memory, most->n_cells);
    editor->next = index_take_words(memory, most->n_rows);
    editor->by_id = index_take_words(memory, (size_t)editor->n_buckets);
    editor->group_heads = index_take_words(memory, most->n_groups);
    editor->next_cell = index_take_words(memory, most->n_cells);
    editor->ones = index_take_words(memory, 8 * most->n_bytes);
    index_take_router(&editor->router, model, most, memory);
}

/* Lays out an index with room for the settings' capacity and for the arrays of `original`, which
 * may be NULL. The index is the arena's first piece. */
static void index_lay_out(const halfhash_index_settings *settings, uint32_t cpu,
                          const halfhash_index *original, core_arena *memory) {
    halfhash_index unused;
    index_editor unused_editor;
    halfhash_index *index =
        (halfhash_index *)core_arena_take_zeroed(memory, &unused, sizeof unused);
    index->editor =
        (index_editor *)core_arena_take_zeroed(memory, &unused_editor, sizeof unused_editor);
    index->editor->capacity = settings->capacity;
    index->metric = settings->metric;

    encode_take_model(&index->model, settings->model, memory);

    /* The spare rows let a full index replace many before it must sort. */
    index_shape *most = &index->shape;
    most->n_rows = core_max_size(settings->capacity + settings->capacity / 16 + 1,
                                 original ? original->shape.n_rows : 0);
    most->n_cells =
        core_max_size(index_cells_for(settings->capacity), original ? original->shape.n_cells : 0);
    most->n_groups =
        core_max_size(index_groups_for(most->n_cells), original ? original->shape.n_groups : 0);
    most->n_bytes = settings->model ? halfhash_model_bytes(settings->model) : settings->n_bytes;
    most->norm_bytes = index_norm_bytes(settings->model);
    most->id_bytes = 8;
    for (int array = 0; array < INDEX_ARRAY_COUNT; array++)
        index->arrays[array] =
            (uint8_t *)core_arena_take(memory, (size_t)index_array_size(most, array));
    index_take_editor(index->editor, &index->model, most, memory);
    index_prepare(index, cpu, true, memory);
}

static size_t index_measure(const halfhash_index_settings *settings, uint32_t cpu,
                            const halfhash_index *original) {
    const size_t n_bytes =
        settings->model ? halfhash_model_bytes(settings->model) : settings->n_bytes;
    /* A row takes under 32 bytes beside its code, so no size below can wrap. */
    if (CORE_HAS_SMALL_SIZES || !n_bytes || n_bytes > INDEX_MAX_BYTES ||
        (uint64_t)settings->capacity >> 31 || settings->capacity > SIZE_MAX / 2 / (n_bytes + 32) ||
        (settings->metric != HALFHASH_METRIC_L2 && settings->metric != HALFHASH_METRIC_COSINE))
        return 0;
    core_arena counter = {NULL, 0};
    index_lay_out(settings, cpu, original, &counter);
    return core_arena_size(&counter);
}

size_t halfhash_index_create_size(const halfhash_index_settings *settings, uint32_t cpu) {
    return settings ? index_measure(settings, cpu, NULL) : 0;
}

int halfhash_index_create(halfhash_index **index, void *memory, size_t size,
                          const halfhash_index_settings *settings, uint32_t cpu) {
    if (!index)
        return HALFHASH_ERROR_ARGUMENT;
    *index = NULL;
    const int status = core_check_memory(memory, size, halfhash_index_create_size(settings, cpu));
    if (status != HALFHASH_OK)
        return status;
    core_arena pieces = {core_align(memory), 0};
    index_lay_out(settings, cpu, NULL, &pieces);
    *index = (halfhash_index *)(void *)pieces.base;
    (*index)->shape.n_rows = 0;
    index_drop_cells(*index);
    index_enter_rows(*index, NULL);
    return HALFHASH_OK;
}

size_t halfhash_index_count(const halfhash_index *index) { return index ? index->count : 0; }

uint64_t halfhash_index_next_id(const halfhash_index *index) { return index ? index->next_id : 0; }

int halfhash_index_get_settings(const halfhash_index *index, halfhash_index_settings *settings) {
    if (!index || !settings)
        return HALFHASH_ERROR_ARGUMENT;
    settings->model = index->model.header ? &index->model : NULL;
    settings->n_bytes = index->shape.n_bytes;
    settings->metric = index->metric;
    settings->capacity = index->editor ? index->editor->capacity : 0;
    return HALFHASH_OK;
}

int halfhash_index_ids(const halfhash_index *index, int64_t *ids) {
    if (!index || (index->count && !ids))
        return HALFHASH_ERROR_ARGUMENT;
    for (size_t row = 0; row < index->shape.n_rows; row++)
        if (index_holds(index_live_rows(index), row))
            *ids++ = index_id_at(index, row);
    return HALFHASH_OK;
}

static void index_copy_rows(halfhash_index *index, const halfhash_index *original) {
    const index_shape *shape = &original->shape;
    index_editor *editor = index->editor;
    core_copy_bytes(&index->shape, shape, sizeof *shape);
    index->shape.id_bytes = 8;
    index->next_id = original->next_id;
    index->until_training = original->until_training;
    for (int array = 0; array < INDEX_IDS; array++)
        core_copy_bytes(index->arrays[array], original->arrays[array],
                        (size_t)index_array_size(shape, array));
    for (size_t row = 0; row < shape->n_rows; row++)
        core_write_bytes(index->arrays[INDEX_IDS] + 8 * row, (uint64_t)index_id_at(original, row),
                         8);

    const index_editor *chains = original->editor;
    editor->n_sorted = chains ? chains->n_sorted : shape->n_rows;
    for (size_t cell = 0; cell < shape->n_cells; cell++)
        editor->heads[cell] = chains ? chains->heads[cell] : INDEX_NO_ROW;
    for (size_t row = editor->n_sorted; row < shape->n_rows; row++)
        editor->next[row] = chains->next[row];
    index_enter_rows(index, index_live_rows(original));
}

size_t halfhash_index_copy_size(const halfhash_index *original, size_t capacity) {
    halfhash_index_settings settings;
    if (halfhash_index_get_settings(original, &settings) || capacity < original->count)
        return 0;
    settings.capacity = capacity;
    return index_measure(&settings, original->cpu, original);
}

int halfhash_index_copy(halfhash_index **index, void *memory, size_t size,
                        const halfhash_index *original, size_t capacity) {
    int status = index
                     ? core_check_memory(memory, size, halfhash_index_copy_size(original, capacity))
                     : HALFHASH_ERROR_ARGUMENT;
    if (status != HALFHASH_OK || (status = halfhash_index_check(original)) != HALFHASH_OK)
        return status;
    halfhash_index_settings settings;
    halfhash_index_get_settings(original, &settings);
    settings.capacity = capacity;
    core_arena pieces = {core_align(memory), 0};
    index_lay_out(&settings, original->cpu, original, &pieces);
    *index = (halfhash_index *)(void *)pieces.base;
    index_copy_rows(*index, original);
    return HALFHASH_OK;
}
