/* Adds, removes and merges rows. */
#include "index.h"

static size_t index_row_size(const halfhash_index *index, int type) {
    const size_t value_size = type == HALFHASH_TYPE_F32 ? 4 : type == HALFHASH_TYPE_I16 ? 2 : 1;
    return type == HALFHASH_TYPE_CODE ? index->shape.n_bytes
                                      : value_size * halfhash_model_features(&index->model);
}

static const uint8_t *index_row_at(const halfhash_index *index, const halfhash_rows *rows,
                                   size_t at) {
    const size_t stride = rows->stride ? rows->stride : index_row_size(index, rows->type);
    return (const uint8_t *)rows->values + at * stride;
}

static int index_check_rows(const halfhash_index *index, const halfhash_rows *rows) {
    if (!rows || rows->type < 0 || rows->type > HALFHASH_TYPE_CODE)
        return HALFHASH_ERROR_ARGUMENT;
    const size_t size = index_row_size(index, rows->type);
    if (!size || (rows->count && (!rows->values || (rows->stride && rows->stride < size))))
        return HALFHASH_ERROR_ARGUMENT;
    uint32_t n_bad = 0;
    for (size_t at = 0; rows->type == HALFHASH_TYPE_F32 && at < rows->count && !n_bad; at++) {
        const uint8_t *row = index_row_at(index, rows, at);
        for (size_t i = 0; i < size / 4; i++)
            n_bad += !core_is_finite(core_u32_at(row, i));
    }
    return n_bad ? HALFHASH_ERROR_NOT_FINITE : HALFHASH_OK;
}

/* The code of a row that needs no decoder. */
static void index_encode(const halfhash_index *index, const void *row, int type, uint8_t *code) {
    if (type == HALFHASH_TYPE_CODE)
        core_copy_bytes(code, row, index->shape.n_bytes);
    else if (type == HALFHASH_TYPE_U8)
        halfhash_encode_u8(index->encoder, (const uint8_t *)row, 1, 0, code);
    else if (type == HALFHASH_TYPE_I8)
        halfhash_encode_i8(index->encoder, (const int8_t *)row, 1, 0, code);
    else if (type == HALFHASH_TYPE_I16)
        halfhash_encode_i16(index->encoder, (const int16_t *)row, 1, 0, code);
    else
        halfhash_encode_f32(index->encoder, (const float *)row, 1, 0, code);
}

static bool index_has_id(const halfhash_index *index, int64_t id) {
    return index_is_live(index, *index_bucket_of(index, id));
}

/* Starts to add `n_rows`, of which `n_new` replace none. If the cells will be trained afterwards,
 * the rows need not look for theirs. */
static int index_begin_adding(halfhash_index *index, size_t n_rows, size_t n_new) {
    if (n_new > index->editor->capacity - index->count)
        return HALFHASH_ERROR_CAPACITY;
    if (n_rows > index->until_training ||
        index_cells_for(index->count + n_new) > index->shape.n_cells)
        index_drop_cells(index);
    else
        index->until_training -= (uint32_t)n_rows;
    return HALFHASH_OK;
}

/* The row to write next. */
static size_t index_free_row(halfhash_index *index) {
    if (index->shape.n_rows == index->editor->max_rows)
        index_sort_rows(index);
    return index->shape.n_rows;
}

/* Takes in the free row, once it has its code and norms. */
static void index_append(halfhash_index *index, int64_t id) {
    const size_t row = index->shape.n_rows++;
    core_write_bytes(index->arrays[INDEX_IDS] + 8 * row, (uint64_t)id, 8);
    index_enter_row(index, row);
    if (id >= 0 && (uint64_t)id >= index->next_id)
        index->next_id = (uint64_t)id + 1;
    if (index->shape.n_cells > 1)
        index_chain_row(index, row);
    else
        core_write_u32(index->arrays[INDEX_CELL_STARTS] + 4, index->editor->n_sorted = row + 1);
}

static uint8_t *index_norms_at(const halfhash_index *index, size_t row) {
    return index->arrays[INDEX_NORMS] + row * index->shape.norm_bytes;
}

static void index_store(halfhash_index *index, const uint8_t *values, int type, size_t row) {
    uint8_t *code = index_code_at(index, INDEX_CODES, row), *norms = index_norms_at(index, row);
    if (index->decoder && type != HALFHASH_TYPE_CODE) {
        halfhash_decode_refine(index->decoder, values, (encode_type)type, code, norms,
                               index->editor->router.decoding);
        return;
    }
    index_encode(index, values, type, code);
    if (index->decoder)
        halfhash_decode_norms(index->decoder, code, norms);
}

int halfhash_index_add(halfhash_index *index, const halfhash_rows *rows, const int64_t *ids) {
    int status = index && index->editor ? index_check_rows(index, rows) : HALFHASH_ERROR_ARGUMENT;
    if (status != HALFHASH_OK)
        return status;
    if (!ids && rows->count > (UINT64_C(1) << 63) - index->next_id)
        return HALFHASH_ERROR_ARGUMENT;
    size_t n_new = rows->count;
    for (size_t at = 0; ids && at < rows->count; at++) {
        if (ids[at] == -1)
            return HALFHASH_ERROR_ARGUMENT;
        n_new -= index_has_id(index, ids[at]);
    }
    if ((status = index_begin_adding(index, rows->count, n_new)) != HALFHASH_OK)
        return status;
    for (size_t at = 0; at < rows->count; at++) {
        index_store(index, index_row_at(index, rows, at), rows->type, index_free_row(index));
        index_append(index, ids ? ids[at] : (int64_t)index->next_id);
    }
    index_tidy(index, false);
    return HALFHASH_OK;
}

int halfhash_index_remove(halfhash_index *index, const int64_t *ids, size_t n_ids) {
    if (!index || !index->editor || (n_ids && !ids))
        return HALFHASH_ERROR_ARGUMENT;
    for (size_t at = 0; at < n_ids; at++)
        index_remove_row(index, *index_bucket_of(index, ids[at]));
    index_tidy(index, false);
    return HALFHASH_OK;
}

static bool index_can_merge(const halfhash_index *a, const halfhash_index *b) {
    return a->shape.n_bytes == b->shape.n_bytes && a->shape.norm_bytes == b->shape.norm_bytes &&
           (!a->decoder || a->metric == b->metric) &&
           halfhash_model_fingerprint(&a->model) == halfhash_model_fingerprint(&b->model);
}

int halfhash_index_merge(halfhash_index *index, const halfhash_index *other) {
    if (!index || !index->editor || !other || !index_can_merge(index, other))
        return HALFHASH_ERROR_ARGUMENT;
    int status = halfhash_index_check(other);
    if (status != HALFHASH_OK || index == other)
        return status;
    const uint32_t *live = index_live_rows(other);
    size_t n_new = 0;
    for (size_t from = 0; from < other->shape.n_rows; from++)
        n_new += index_holds(live, from) && !index_has_id(index, index_id_at(other, from));
    if ((status = index_begin_adding(index, other->count, n_new)) != HALFHASH_OK)
        return status;
    for (size_t from = 0; from < other->shape.n_rows; from++)
        if (index_holds(live, from)) {
            const size_t row = index_free_row(index);
            core_copy_bytes(index_code_at(index, INDEX_CODES, row),
                            index_code_at(other, INDEX_CODES, from), index->shape.n_bytes);
            core_copy_bytes(index_norms_at(index, row), index_norms_at(other, from),
                            index->shape.norm_bytes);
            index_append(index, index_id_at(other, from));
        }
    index_tidy(index, false);
    return HALFHASH_OK;
}
