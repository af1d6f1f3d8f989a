/* Lays a gallery out in the caller's memory: a new one, or a copy. */
#include "../keypoints/stages.h"
#include "gallery.h"

enum { GALLERY_USUAL_KEYPOINTS = 250 };

static size_t gallery_keypoints_for(const halfhash_gallery_settings *settings) {
    return settings->n_keypoints ? settings->n_keypoints : (size_t)GALLERY_USUAL_KEYPOINTS;
}

/* Returns the size of the gallery's index, which is new or a copy of the original's. If `piece` is
 * not NULL, it also makes the index there. */
static size_t gallery_make_index(halfhash_gallery *gallery, const halfhash_gallery *original,
                                 void *piece, size_t size) {
    const halfhash_index_settings settings = {NULL, halfhash_model_bytes(&gallery->model),
                                              HALFHASH_METRIC_L2,
                                              gallery->capacity * gallery->n_keypoints};
    if (piece && original)
        halfhash_index_copy(&gallery->writable, piece, size, original->index, settings.capacity);
    else if (piece)
        halfhash_index_create(&gallery->writable, piece, size, &settings, gallery->cpu);
    gallery->index = gallery->writable;
    return original ? halfhash_index_copy_size(original->index, settings.capacity)
                    : halfhash_index_create_size(&settings, gallery->cpu);
}

/* Lays out a gallery with the settings' room, which also holds the arrays of `original`, if that is
 * not NULL. The gallery is the arena's first piece. The result is false if its index is too large.
 */
static bool gallery_lay_out(const halfhash_gallery_settings *settings, uint32_t cpu,
                            const halfhash_gallery *original, core_arena *memory) {
    halfhash_gallery unused;
    halfhash_gallery *gallery =
        (halfhash_gallery *)core_arena_take_zeroed(memory, &unused, sizeof unused);
    gallery->cpu = cpu;
    gallery->n_keypoints = gallery_keypoints_for(settings);
    gallery->capacity = settings->capacity;
    gallery->name_capacity = settings->name_bytes;
    gallery->entry_bytes = 4;
    encode_take_model(&gallery->model, settings->model, memory);
    gallery->encoder = encode_take_encoder(&gallery->model, cpu, memory);

    /* The spare room lets a full gallery replace many pictures before it must be packed. */
    size_t *rooms = gallery->rooms;
    rooms[GALLERY_RECORDS] = settings->capacity;
    rooms[GALLERY_NAMES] = settings->name_bytes + settings->capacity;
    for (int array = GALLERY_RECORDS; array <= GALLERY_NAMES; array++)
        rooms[array] =
            core_max_size(rooms[array] + rooms[array] / 8, original ? original->lengths[array] : 0);
    rooms[GALLERY_ENTRIES] = rooms[GALLERY_RECORDS] * gallery->n_keypoints;
    for (int array = 0; array < GALLERY_ARRAY_COUNT; array++)
        gallery->arrays[array] =
            (uint8_t *)core_arena_take(memory, gallery_array_size(rooms, 4, array));
    gallery->numbers = index_take_words(memory, rooms[GALLERY_RECORDS]);
    gallery->n_buckets = (uint32_t)(2 * rooms[GALLERY_RECORDS] + 1);
    gallery->by_name = index_take_words(memory, (size_t)gallery->n_buckets);
    gallery->held_name = (uint8_t *)core_arena_take(
        memory, core_min_size(settings->name_bytes, HALFHASH_MAX_NAME_BYTES));

    const size_t size = gallery_make_index(gallery, original, NULL, 0);
    return size && gallery_make_index(gallery, original, core_arena_take(memory, size), size);
}

static int gallery_check_settings(const halfhash_gallery_settings *settings) {
    /* With the index's own limit, these keep the sum of all sizes from wrapping. */
    if (!settings || !encode_blob_size(settings->model) ||
        settings->n_keypoints > HALFHASH_MAX_PICTURE_KEYPOINTS ||
        (uint64_t)settings->capacity > HALFHASH_MAX_PICTURES ||
        (uint64_t)settings->name_bytes >> 29)
        return HALFHASH_ERROR_ARGUMENT;
    return halfhash_keypoints_is_pixel_model(settings->model) ? HALFHASH_OK
                                                              : HALFHASH_ERROR_FRONT_END;
}

static size_t gallery_measure(const halfhash_gallery_settings *settings, uint32_t cpu,
                              const halfhash_gallery *original) {
    core_arena counter = {NULL, 0};
    return !gallery_check_settings(settings) && gallery_lay_out(settings, cpu, original, &counter)
               ? core_arena_size(&counter)
               : 0;
}

size_t halfhash_gallery_create_size(const halfhash_gallery_settings *settings, uint32_t cpu) {
    return gallery_measure(settings, cpu, NULL);
}

int halfhash_gallery_create(halfhash_gallery **gallery, void *memory, size_t size,
                            const halfhash_gallery_settings *settings, uint32_t cpu) {
    if (!gallery)
        return HALFHASH_ERROR_ARGUMENT;
    *gallery = NULL;
    int status = gallery_check_settings(settings);
    if (status != HALFHASH_OK ||
        (status = core_check_memory(memory, size, gallery_measure(settings, cpu, NULL))) !=
            HALFHASH_OK)
        return status;
    core_arena pieces = {core_align(memory), 0};
    gallery_lay_out(settings, cpu, NULL, &pieces);
    *gallery = (halfhash_gallery *)(void *)pieces.base;
    gallery_enter_names(*gallery);
    return HALFHASH_OK;
}

size_t halfhash_gallery_count(const halfhash_gallery *gallery) {
    return gallery ? gallery->count : 0;
}

int halfhash_gallery_get_settings(const halfhash_gallery *gallery,
                                  halfhash_gallery_settings *settings) {
    if (!gallery || !settings)
        return HALFHASH_ERROR_ARGUMENT;
    settings->model = &gallery->model;
    settings->n_keypoints = gallery->n_keypoints;
    settings->capacity = gallery->capacity;
    settings->name_bytes = gallery->name_capacity;
    return HALFHASH_OK;
}

int halfhash_gallery_pictures(const halfhash_gallery *gallery, halfhash_picture *pictures) {
    if (!gallery || (gallery->count && !pictures))
        return HALFHASH_ERROR_ARGUMENT;
    for (size_t number = 0; number < gallery->lengths[GALLERY_RECORDS]; number++)
        if (gallery->file || gallery_holds(gallery, number))
            gallery_describe(gallery, number, pictures++);
    return HALFHASH_OK;
}

static bool gallery_grown_settings(const halfhash_gallery *original, size_t more_pictures,
                                   size_t more_name_bytes, halfhash_gallery_settings *settings) {
    if (halfhash_gallery_get_settings(original, settings))
        return false;
    settings->capacity = original->count + more_pictures;
    settings->name_bytes = original->name_bytes + more_name_bytes;
    return settings->capacity >= more_pictures && settings->name_bytes >= more_name_bytes;
}

static void gallery_copy_pictures(halfhash_gallery *gallery, const halfhash_gallery *original) {
    gallery->count = original->count;
    gallery->name_bytes = original->name_bytes;
    core_copy_bytes(gallery->lengths, original->lengths, sizeof gallery->lengths);
    for (int array = 0; array < (original->file ? GALLERY_ENTRIES : GALLERY_ARRAY_COUNT); array++)
        core_copy_bytes(gallery->arrays[array], original->arrays[array],
                        gallery_array_size(original->lengths, 4, array));
    for (size_t entry = 0; original->file && entry < original->lengths[GALLERY_ENTRIES]; entry++) {
        const int64_t id = index_id_at(original->index, gallery_row_at(original, 0, entry));
        core_write_bytes(gallery->arrays[GALLERY_ENTRIES] + 4 * entry, gallery_place_of(id), 4);
    }
    gallery_enter_names(gallery);
}

size_t halfhash_gallery_copy_size(const halfhash_gallery *original, size_t more_pictures,
                                  size_t more_name_bytes) {
    halfhash_gallery_settings settings;
    return gallery_grown_settings(original, more_pictures, more_name_bytes, &settings)
               ? gallery_measure(&settings, original->cpu, original)
               : 0;
}

int halfhash_gallery_copy(halfhash_gallery **gallery, void *memory, size_t size,
                          const halfhash_gallery *original, size_t more_pictures,
                          size_t more_name_bytes) {
    halfhash_gallery_settings settings;
    if (!gallery || !gallery_grown_settings(original, more_pictures, more_name_bytes, &settings))
        return HALFHASH_ERROR_ARGUMENT;
    int status = halfhash_gallery_check(original);
    if (status != HALFHASH_OK ||
        (status = core_check_memory(
             memory, size, gallery_measure(&settings, original->cpu, original))) != HALFHASH_OK)
        return status;
    core_arena pieces = {core_align(memory), 0};
    gallery_lay_out(&settings, original->cpu, original, &pieces);
    *gallery = (halfhash_gallery *)(void *)pieces.base;
    gallery_copy_pictures(*gallery, original);
    return HALFHASH_OK;
}
