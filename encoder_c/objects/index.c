/* An index's calls. */
#include "object.h"

/* Building the tables of a radius look-up takes about as long as this many scans. */
enum { OBJECTS_SCANS_PER_BUILD = 200 };

/* Makes the index one that can be changed, and can take this many more rows. */
static int objects_grow_index(halfhash_object *object, size_t n_rows) {
    halfhash_index_settings settings;
    core_fill_bytes(&settings, 0, sizeof settings);
    halfhash_index_get_settings(object->index, &settings);
    const size_t count = halfhash_index_count(object->index);
    if (n_rows > INT32_MAX - count)
        return objects_refuse(object, "An index holds up to # rows.", INT32_MAX, 0);
    if (!object->file && count + n_rows <= settings.capacity)
        return HALFHASH_DONE;
    const size_t capacity =
        core_min_size(count + core_max_size(n_rows, core_max_size(count / 2, 1024)), INT32_MAX);
    const size_t size = halfhash_index_copy_size(object->index, capacity);
    void *memory = size ? malloc(size) : NULL;
    halfhash_index *copy = NULL;
    const int status = halfhash_index_copy(&copy, memory, size, object->index, capacity);
    return objects_replace(object, status, memory, copy, NULL);
}

int halfhash_object_add_rows(halfhash_object *index, int type, const void *values, size_t size,
                             const int64_t *ids, int32_t n_ids) {
    halfhash_rows rows;
    OBJECTS_TRY(objects_read_rows(index, type, values, size, &rows));
    if (n_ids >= 0 && (size_t)n_ids != rows.count)
        return objects_refuse(index, "There are # ids for # rows.", n_ids, (ptrdiff_t)rows.count);
    OBJECTS_TRY(objects_reserve(index, 0, rows.count, sizeof *ids));
    int64_t *given = (int64_t *)index->buffers[0].bytes;
    const uint64_t next = halfhash_index_next_id(index->index);
    if (n_ids < 0 && rows.count > (UINT64_C(1) << 63) - next)
        return objects_refuse(index, "The ids have run out. Give each row its own.", 0, 0);
    for (size_t at = 0; at < rows.count; at++)
        if ((given[at] = n_ids < 0 ? (int64_t)(next + at) : ids[at]) == -1)
            return objects_refuse(index, "An id may be any number but -1.", 0, 0);
    OBJECTS_TRY(objects_grow_index(index, rows.count));
    return objects_outcome(index, halfhash_index_add((halfhash_index *)index->index, &rows, given));
}

int halfhash_object_remove_rows(halfhash_object *index, const int64_t *ids, int32_t n_ids) {
    OBJECTS_TRY(objects_grow_index(index, 0));
    return objects_outcome(
        index, halfhash_index_remove((halfhash_index *)index->index, ids, (size_t)n_ids));
}

static int objects_reserve_neighbours(halfhash_object *index, size_t n_queries, uint64_t count) {
    OBJECTS_TRY(objects_reserve(index, 0, count, sizeof(int64_t)));
    OBJECTS_TRY(objects_reserve(index, 1, count, sizeof(float)));
    return objects_reserve(index, 2, (uint64_t)n_queries + 1, sizeof(int32_t));
}

static void objects_keep_neighbours(halfhash_object *index, size_t count) {
    index->buffers[0].size = count * sizeof(int64_t);
    index->buffers[1].size = count * sizeof(float);
}

int halfhash_object_search(halfhash_object *index, int type, const void *values, size_t size,
                           int32_t k, double effort, const int64_t *allowed, int32_t n_allowed) {
    static const int64_t no_ids[1] = {0};
    halfhash_rows queries;
    OBJECTS_TRY(objects_read_rows(index, type, values, size, &queries));
    OBJECTS_TRY(objects_check_k(index, k));
    if (!(effort > 0))
        return objects_refuse(index, "The effort must be above 0.", 0, 0);
    /* The runtime takes an effort of 0 for 1, and no array of allowed ids for all. */
    const halfhash_search search = {core_min_size((size_t)k, halfhash_object_count(index) + 1),
                                    effort < 1e-9 ? 1e-9f : (float)effort,
                                    n_allowed < 0 ? NULL
                                    : n_allowed   ? allowed
                                                  : no_ids,
                                    n_allowed < 0 ? 0 : (size_t)n_allowed};
    const size_t room = halfhash_index_search_size(index->index, &search);
    OBJECTS_TRY(
        objects_reserve_neighbours(index, queries.count, (uint64_t)queries.count * search.k));
    OBJECTS_TRY(objects_reserve(index, OBJECTS_WORK, room, 1));
    int64_t *ids = (int64_t *)index->buffers[0].bytes;
    float *distances = (float *)index->buffers[1].bytes;
    int32_t *offsets = (int32_t *)index->buffers[2].bytes, count = 0;
    OBJECTS_TRY(objects_outcome(
        index, halfhash_index_search(index->index, &queries, &search, ids, distances,
                                     index->buffers[OBJECTS_WORK].bytes, room)));
    for (size_t query = 0; query < queries.count; query++) {
        offsets[query] = count;
        for (size_t at = query * search.k; at < (query + 1) * search.k && ids[at] != -1; at++)
            ids[count] = ids[at], distances[count++] = distances[at];
    }
    offsets[queries.count] = count;
    objects_keep_neighbours(index, (size_t)count);
    return HALFHASH_DONE;
}

/* Builds them for a larger radius, or once changes have made them slow. The look-up is exact with
 * no tables too, so it needs no memory for them. */
static void objects_prepare_tables(halfhash_object *index, int32_t radius, size_t n_queries) {
    index->scanned += (uint64_t)n_queries * halfhash_index_scanned(index->index, index->tables);
    if (index->tables && radius <= index->tables_radius &&
        index->scanned <= (uint64_t)OBJECTS_SCANS_PER_BUILD * halfhash_object_count(index))
        return;
    const size_t size = halfhash_index_tables_size(index->index, (uint32_t)radius);
    free(index->tables_memory);
    index->tables_memory = malloc(size);
    index->tables = NULL, index->tables_radius = radius, index->scanned = 0;
    halfhash_index_tables(&index->tables, index->tables_memory, size, index->index,
                          (uint32_t)radius);
}

int halfhash_object_within(halfhash_object *index, const void *codes, size_t size, int32_t radius) {
    halfhash_rows queries;
    OBJECTS_TRY(objects_read_rows(index, HALFHASH_TYPE_CODE, codes, size, &queries));
    if (radius < 0)
        return objects_refuse(index, "The radius must be 0 or more, not #.", radius, 0);
    objects_prepare_tables(index, radius, queries.count);
    OBJECTS_TRY(objects_reserve(index, OBJECTS_WORK, (uint64_t)queries.count + 1, sizeof(size_t)));
    size_t *offsets = (size_t *)index->buffers[OBJECTS_WORK].bytes;
    size_t count = queries.count + 4096;
    int status = HALFHASH_ERROR_CAPACITY;
    for (int tries = 0; tries < 2 && status == HALFHASH_ERROR_CAPACITY; tries++) {
        OBJECTS_TRY(objects_reserve_neighbours(index, queries.count, count));
        const halfhash_found found = {count, offsets, (int64_t *)index->buffers[0].bytes,
                                      (float *)index->buffers[1].bytes};
        status = halfhash_index_within(index->index, index->tables, (const uint8_t *)codes,
                                       queries.count, (uint32_t)radius, &found);
        count = offsets[queries.count];
    }
    OBJECTS_TRY(objects_outcome(index, status));
    for (size_t query = 0; query <= queries.count; query++)
        ((int32_t *)index->buffers[2].bytes)[query] = (int32_t)offsets[query];
    objects_keep_neighbours(index, count);
    return HALFHASH_DONE;
}
