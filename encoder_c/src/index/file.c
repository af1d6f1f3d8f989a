/* Opens, checks and writes .hhi files. docs/reference/formats.md describes them.
 *
 * The head is a container with the model. The arrays follow it with a checksum of their own, so
 * that opening need not read them. */
#include "../encode/embedded.h"
#include "index.h"

enum {
    INDEX_AT_BYTES = 12,
    INDEX_AT_METRIC = 14,
    INDEX_AT_ID_BYTES = 15,
    INDEX_AT_ROWS = 16,
    INDEX_AT_CELLS = 20,
    INDEX_AT_GROUPS = 24,
    INDEX_AT_UNTIL_TRAINING = 28,
    INDEX_AT_ID_BASE = 32,
    INDEX_AT_NEXT_ID = 40,
    INDEX_AT_NORM_BYTES = 48,
    INDEX_AT_BODY_CRC = 52,
    INDEX_HEADER_BYTES = 56,
    INDEX_BODY_ALIGNMENT = 64
};

static const core_format index_format = {
    {0x89, 'H', 'H', 'I'}, 1, INDEX_HEADER_BYTES, UINT32_C(512) << 20};

/* Where an array starts, or with INDEX_ARRAY_COUNT where the file ends. */
static uint64_t index_array_offset(const index_shape *shape, size_t head_size, int array) {
    uint64_t offset = core_round_up(head_size, INDEX_BODY_ALIGNMENT);
    while (array--)
        offset += index_array_size(shape, array);
    return offset;
}

static int index_read_shape(halfhash_index *index, size_t size) {
    const uint8_t *file = index->file;
    index_shape *shape = &index->shape;
    const uint32_t n_rows = core_read_u32(file + INDEX_AT_ROWS),
                   n_cells = core_read_u32(file + INDEX_AT_CELLS),
                   n_groups = core_read_u32(file + INDEX_AT_GROUPS);
    shape->n_bytes = core_read_u16(file + INDEX_AT_BYTES);
    shape->id_bytes = file[INDEX_AT_ID_BYTES];
    shape->norm_bytes = index_norm_bytes(&index->model);
    if (index->metric > HALFHASH_METRIC_COSINE ||
        core_read_u32(file + INDEX_AT_NORM_BYTES) != shape->norm_bytes)
        return HALFHASH_ERROR_UNSUPPORTED;
    if (!shape->n_bytes || shape->n_bytes > INDEX_MAX_BYTES || shape->id_bytes > 8 ||
        n_rows > INT32_MAX || !n_groups || n_groups > n_cells || n_cells > INDEX_MAX_CELLS ||
        index->next_id > UINT64_C(1) << 63 ||
        (index->model.header && halfhash_model_bytes(&index->model) != shape->n_bytes))
        return HALFHASH_ERROR_CORRUPT;
    if (n_rows > size || n_cells > size)
        return HALFHASH_ERROR_TRUNCATED;
    shape->n_rows = index->count = (size_t)n_rows;
    shape->n_cells = (size_t)n_cells;
    shape->n_groups = (size_t)n_groups;

    const size_t head_size = (size_t)core_read_u32(file + CORE_AT_SIZE);
    const uint64_t end = index_array_offset(shape, head_size, INDEX_ARRAY_COUNT);
    if (end > size)
        return HALFHASH_ERROR_TRUNCATED;
    index->file_size = (size_t)end;
    /* Only an index with an editor writes through these. */
    for (int array = 0; array < INDEX_ARRAY_COUNT; array++)
        index->arrays[array] =
            (uint8_t *)(uintptr_t)(file + (size_t)index_array_offset(shape, head_size, array));
    return HALFHASH_OK;
}

static int index_read(halfhash_index *index, const uint8_t *file, size_t size) {
    core_fill_bytes(index, 0, sizeof *index);
    const int status = encode_read_head(&index_format, file, size, &index->model);
    if (status != HALFHASH_OK)
        return status;
    index->file = file;
    index->metric = file[INDEX_AT_METRIC];
    index->until_training = core_read_u32(file + INDEX_AT_UNTIL_TRAINING);
    index->id_base = core_read_bytes(file + INDEX_AT_ID_BASE, 8);
    index->next_id = core_read_bytes(file + INDEX_AT_NEXT_ID, 8);
    return index_read_shape(index, size);
}

static size_t index_opened_size(halfhash_index *read, uint32_t cpu) {
    core_arena counter = {NULL, 0};
    core_arena_take(&counter, sizeof *read);
    index_prepare(read, cpu, false, &counter);
    return core_arena_size(&counter);
}

size_t halfhash_index_open_size(const void *file, size_t file_size, uint32_t cpu) {
    halfhash_index read;
    return index_read(&read, (const uint8_t *)file, file_size) ? 0 : index_opened_size(&read, cpu);
}

int halfhash_index_open(const halfhash_index **index, void *memory, size_t size, const void *file,
                        size_t file_size, uint32_t cpu) {
    if (!index)
        return HALFHASH_ERROR_ARGUMENT;
    *index = NULL;
    halfhash_index read;
    int status = index_read(&read, (const uint8_t *)file, file_size);
    if (status != HALFHASH_OK ||
        (status = core_check_memory(memory, size, index_opened_size(&read, cpu))) != HALFHASH_OK)
        return status;
    core_arena pieces = {core_align(memory), 0};
    halfhash_index *opened = (halfhash_index *)core_arena_take(&pieces, sizeof read);
    core_copy_bytes(opened, &read, sizeof read);
    index_prepare(opened, cpu, false, &pieces);
    *index = opened;
    return HALFHASH_OK;
}

/* Whether `count` + 1 starts rise from 0 to `last`. */
static bool index_starts_are_sound(const uint8_t *starts, size_t count, size_t last) {
    for (size_t at = 0; at < count; at++)
        if (core_read_u32(starts + 4 * at) > core_read_u32(starts + 4 * at + 4))
            return false;
    return core_read_u32(starts) == 0 && core_read_u32(starts + 4 * count) == last;
}

int halfhash_index_check(const halfhash_index *index) {
    if (!index || !index->file)
        return index ? HALFHASH_OK : HALFHASH_ERROR_ARGUMENT;
    const index_shape *shape = &index->shape;
    const size_t head_size = (size_t)core_read_u32(index->file + CORE_AT_SIZE);
    if (head_size > index->file_size ||
        halfhash_core_crc32(index->file + head_size, index->file_size - head_size) !=
            core_read_u32(index->file + INDEX_AT_BODY_CRC))
        return HALFHASH_ERROR_CHECKSUM;
    if (!index_starts_are_sound(index->arrays[INDEX_CELL_STARTS], shape->n_cells, shape->n_rows) ||
        !index_starts_are_sound(index->arrays[INDEX_GROUP_STARTS], shape->n_groups, shape->n_cells))
        return HALFHASH_ERROR_CORRUPT;
    for (size_t row = 0; row < shape->n_rows; row++) {
        const int64_t id = index_id_at(index, row);
        if (id == -1 || (id >= 0 && (uint64_t)id >= index->next_id))
            return HALFHASH_ERROR_CORRUPT;
    }
    return HALFHASH_OK;
}

/* Ids are stored as their excess over the least, in as few bytes as hold that. */
static uint64_t index_narrow_ids(const halfhash_index *index, size_t *id_bytes) {
    int64_t least = index->count ? index_id_at(index, 0) : 0, most = least;
    for (size_t row = 0; row < index->count; row++) {
        const int64_t id = index_id_at(index, row);
        least = id < least ? id : least;
        most = id > most ? id : most;
    }
    *id_bytes = 0;
    for (uint64_t range = (uint64_t)most - (uint64_t)least; range; range >>= 8)
        ++*id_bytes;
    return (uint64_t)least;
}

static void index_write_body(const halfhash_index *index, const index_shape *shape,
                             uint64_t id_base, uint8_t *to) {
    for (int array = 0; array < INDEX_IDS; array++) {
        const size_t size = (size_t)index_array_size(shape, array);
        core_copy_bytes(to, index->arrays[array], size);
        to += size;
    }
    for (size_t row = 0; row < shape->n_rows; row++, to += shape->id_bytes)
        core_write_bytes(to, (uint64_t)index_id_at(index, row) - id_base, shape->id_bytes);
}

static void index_write_header(const halfhash_index *index, const index_shape *shape,
                               uint64_t id_base, uint8_t *file) {
    core_write_bytes(file + INDEX_AT_BYTES, shape->n_bytes, 2);
    file[INDEX_AT_METRIC] = (uint8_t)index->metric;
    file[INDEX_AT_ID_BYTES] = (uint8_t)shape->id_bytes;
    core_write_u32(file + INDEX_AT_ROWS, shape->n_rows);
    core_write_u32(file + INDEX_AT_CELLS, shape->n_cells);
    core_write_u32(file + INDEX_AT_GROUPS, shape->n_groups);
    core_write_bytes(file + INDEX_AT_UNTIL_TRAINING, index->until_training, 4);
    core_write_bytes(file + INDEX_AT_ID_BASE, id_base, 8);
    core_write_bytes(file + INDEX_AT_NEXT_ID, index->next_id, 8);
    core_write_u32(file + INDEX_AT_NORM_BYTES, shape->norm_bytes);
}

int halfhash_index_save(halfhash_index *index, void *file, size_t capacity, size_t *file_size) {
    if (!index || !index->editor || !file_size || (capacity && !file))
        return HALFHASH_ERROR_ARGUMENT;
    index_tidy(index, true);
    index_shape shape;
    core_copy_bytes(&shape, &index->shape, sizeof shape);
    const uint64_t id_base = index_narrow_ids(index, &shape.id_bytes);
    const size_t head_size = encode_head_size(&index_format, &index->model);
    const size_t body_start = (size_t)index_array_offset(&shape, head_size, 0);
    *file_size = (size_t)index_array_offset(&shape, head_size, INDEX_ARRAY_COUNT);
    if (*file_size > capacity)
        return HALFHASH_ERROR_CAPACITY;

    uint8_t *bytes = (uint8_t *)file;
    index_write_header(index, &shape, id_base, bytes);
    core_fill_bytes(bytes + head_size, 0, body_start - head_size);
    index_write_body(index, &shape, id_base, bytes + body_start);
    core_write_bytes(bytes + INDEX_AT_BODY_CRC,
                     halfhash_core_crc32(bytes + head_size, *file_size - head_size), 4);
    encode_write_head(&index_format, bytes, &index->model);
    return HALFHASH_OK;
}
