/* The driver's requests of tests/encoder_c/index_calls.py. They act on one index, which lasts from
 * one request to the next. Each buffer has exactly the size that the runtime asked for. */
#include "halfhash_index.h"

enum { CREATE, OPEN, OPEN_FLASH, COPY, ADD, REMOVE, MERGE, CHECK, SAVE, NEAREST, TABLES, RADIUS };
/* The index is in slot 1 or 2, and the other is spare. */
enum { WORK_SLOT = 0, VALUES_SLOT = 3, IDS_SLOT, FILE_SLOT, TABLES_SLOT, RESULTS_SLOT };

typedef struct {
    uint32_t call, shortfall; /* The shortfall is the bytes that the call's memory lacks. */
    uint32_t a, b, c;         /* Their meaning depends on the call. */
    halfhash_rows rows;       /* or a file */
    size_t values_size, n_ids;
    const int64_t *ids;
} index_request;

static const halfhash_index *current;
static const halfhash_tables *tables;
static int spare_slot = 1;

static halfhash_index *changeable(void) { return (halfhash_index *)(uintptr_t)current; }

static void *memory_for(const index_request *request, int slot, size_t *size) {
    *size -= *size ? request->shortfall : 0;
    return dirty_buffer(slot, *size, offset);
}

static int replace_index(const index_request *request, uint32_t cpu) {
    const halfhash_index *opened = NULL;
    halfhash_index *made = NULL;
    const void *file = request->rows.values;
    size_t size, file_size = request->values_size;
    int status;
    if (request->call == CREATE) {
        halfhash_model model;
        halfhash_index_settings settings;
        halfhash_model_open(&model, file, file_size);
        settings.model = file_size ? &model : NULL;
        settings.capacity = request->a, settings.n_bytes = request->b;
        settings.metric = (int)request->c;
        size = halfhash_index_create_size(&settings, cpu);
        void *memory = memory_for(request, spare_slot, &size);
        status = halfhash_index_create(&made, memory, size, &settings, cpu);
    } else if (request->call == COPY) {
        size = halfhash_index_copy_size(current, request->a);
        void *memory = memory_for(request, spare_slot, &size);
        status = halfhash_index_copy(&made, memory, size, current, request->a);
    } else {
        if (request->call == OPEN_FLASH)
            file = (const void *)(uintptr_t)request->a, file_size = request->b;
        size = halfhash_index_open_size(file, file_size, cpu);
        void *memory = memory_for(request, spare_slot, &size);
        status = halfhash_index_open(&opened, memory, size, file, file_size, cpu);
    }
    if (status == HALFHASH_OK)
        current = made ? made : opened, tables = NULL, spare_slot = 3 - spare_slot;
    return status;
}

static int merge_file(const index_request *request, uint32_t cpu) {
    const halfhash_index *other;
    const void *file = request->rows.values;
    const size_t size = halfhash_index_open_size(file, request->values_size, cpu);
    void *memory = dirty_buffer(WORK_SLOT, size, offset);
    const int status = halfhash_index_open(&other, memory, size, file, request->values_size, cpu);
    return status ? status : halfhash_index_merge(changeable(), other);
}

static int save_index(const index_request *request) {
    size_t size = 0, needed;
    halfhash_index_save(changeable(), NULL, 0, &size);
    void *file = memory_for(request, WORK_SLOT, &size);
    const int status = halfhash_index_save(changeable(), file, size, &needed);
    put_bytes(file, status ? 0 : size);
    return status;
}

static int build_tables(const index_request *request) {
    size_t size = halfhash_index_tables_size(current, request->a);
    void *memory = memory_for(request, TABLES_SLOT, &size);
    return halfhash_index_tables(&tables, memory, size, current, request->a);
}

static int find_nearest(const index_request *request) {
    halfhash_search search;
    const union {
        uint32_t bits;
        float value;
    } effort = {request->b};
    search.k = request->a, search.effort = effort.value;
    search.allowed = request->ids, search.n_allowed = request->n_ids;
    size_t size = halfhash_index_search_size(current, &search);
    const size_t count = search.k * request->rows.count;
    void *memory = memory_for(request, WORK_SLOT, &size);
    void *ids = dirty_buffer(RESULTS_SLOT, 8 * count, AT_END);
    void *distances = dirty_buffer(spare_slot, 4 * count, AT_END);
    const int status =
        halfhash_index_search(current, &request->rows, &search, ids, distances, memory, size);
    put_bytes(distances, status ? 0 : 4 * count);
    put_bytes(ids, status ? 0 : 8 * count);
    return status;
}

static int find_within(const index_request *request) {
    const size_t n_codes = request->rows.count;
    halfhash_found found;
    found.capacity = request->b;
    found.offsets = (void *)dirty_buffer(WORK_SLOT, (n_codes + 1) * sizeof(size_t), AT_END);
    found.ids = (void *)dirty_buffer(RESULTS_SLOT, 8 * found.capacity, AT_END);
    found.distances = (void *)dirty_buffer(spare_slot, 4 * found.capacity, AT_END);
    const int status =
        halfhash_index_within(current, tables, request->rows.values, n_codes, request->a, &found);
    for (size_t at = 0; at <= n_codes; at++)
        put_word((uint32_t)found.offsets[at]);
    put_bytes(found.distances, status ? 0 : 4 * found.offsets[n_codes]);
    put_bytes(found.ids, status ? 0 : 8 * found.offsets[n_codes]);
    return status;
}

static int call_index(const index_request *request, uint32_t cpu) {
    switch (request->call) {
    case ADD:
        return halfhash_index_add(changeable(), &request->rows, request->ids);
    case REMOVE:
        return halfhash_index_remove(changeable(), request->ids, request->n_ids);
    case MERGE:
        return merge_file(request, cpu);
    case CHECK:
        return halfhash_index_check(current);
    case SAVE:
        return save_index(request);
    case NEAREST:
        return find_nearest(request);
    case TABLES:
        return build_tables(request);
    case RADIUS:
        return find_within(request);
    default:
        return replace_index(request, cpu);
    }
}

static void get_request(index_request *request) {
    request->call = get_word(), request->shortfall = get_word();
    request->a = get_word(), request->b = get_word(), request->c = get_word();
    request->rows.type = (int)get_word();
    request->rows.count = get_word(), request->rows.stride = get_word();
    request->rows.values =
        get_bytes(request->call == OPEN ? FILE_SLOT : VALUES_SLOT, &request->values_size);
    const uint32_t has_ids = get_word();
    request->n_ids = get_word();
    void *ids = platform_buffer(IDS_SLOT, 8 * request->n_ids, AT_END);
    platform_read(ids, 8 * request->n_ids);
    request->ids = has_ids ? ids : NULL;
}

static void use_index(uint32_t cpu) {
    index_request request;
    get_request(&request);
    put_word((uint32_t)call_index(&request, cpu));
    put_word((uint32_t)halfhash_index_count(current));
}
