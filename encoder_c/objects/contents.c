/* Opening, creating, growing and saving what an object holds. */
#include "object.h"

halfhash_object *halfhash_object_new(void) {
    halfhash_object *object = (halfhash_object *)malloc(sizeof *object);
    if (object) {
        core_fill_bytes(object, 0, sizeof *object);
        object->cpu = halfhash_cpu_features();
    }
    return object;
}

void halfhash_object_free(halfhash_object *object) {
    if (!object)
        return;
    for (int number = 0; number < OBJECTS_BUFFERS; number++)
        free(object->buffers[number].bytes);
    free(object->own_file);
    free(object->memory);
    free(object->tables_memory);
    free(object);
}

/* Finds the model, which moves with its index or gallery. */
static void objects_read_settings(halfhash_object *object) {
    halfhash_index_settings of_index;
    halfhash_gallery_settings of_gallery;
    const halfhash_model *model = NULL;
    if (halfhash_index_get_settings(object->index, &of_index) == HALFHASH_OK) {
        model = of_index.model, object->n_bytes = of_index.n_bytes;
    } else if (halfhash_gallery_get_settings(object->gallery, &of_gallery) == HALFHASH_OK) {
        model = of_gallery.model;
    }
    if (model)
        core_copy_bytes(&object->model, model, sizeof *model);
    if (object->model.header)
        object->n_bytes = halfhash_model_bytes(&object->model);
}

/* Replaces the object's index or gallery by the new one in `memory`. If `status` is an error, it
 * frees `memory` and keeps the old one. */
static int objects_replace(halfhash_object *object, int status, void *memory,
                           const halfhash_index *index, const halfhash_gallery *gallery) {
    if (!memory || status != HALFHASH_OK) {
        const int outcome =
            memory ? objects_outcome(object, status) : objects_out_of_memory(object);
        free(memory);
        return outcome;
    }
    free(object->memory);
    free(object->own_file);
    object->kind = index ? HALFHASH_KIND_INDEX : HALFHASH_KIND_GALLERY;
    object->memory = memory, object->index = index, object->gallery = gallery;
    object->file = NULL, object->own_file = NULL, object->tables = NULL;
    objects_read_settings(object);
    return HALFHASH_DONE;
}

static int objects_check_kind(halfhash_object *object, int kind, const uint8_t *file, size_t size) {
    static const char *const names[] = {"a model", "an index", "a gallery"};
    int found = 0;
    while (found < 3 && (size < 4 || core_read_u32(file) != CORE_TAG(0x89, 'H', 'H', "MIG"[found])))
        found++;
    if (found == kind)
        return HALFHASH_DONE;
    char *to = objects_append(object, object->message, "The file is ");
    to = objects_append(object, to, found < 3 ? names[found] : "not one of halfhash's");
    to = objects_append(object, objects_append(object, to, ", and "), names[kind]);
    objects_append(object, to, " is needed here.");
    return HALFHASH_BAD_FILE;
}

static int objects_check_file(halfhash_object *object) {
    return objects_outcome(object, object->index     ? halfhash_index_check(object->index)
                                   : object->gallery ? halfhash_gallery_check(object->gallery)
                                                     : HALFHASH_OK);
}

int halfhash_object_open(halfhash_object *object, int kind, const void *file, size_t size,
                         int in_place) {
    OBJECTS_TRY(objects_check_kind(object, kind, (const uint8_t *)file, size));
    if (!in_place) {
        if (!(object->own_file = malloc(size)))
            return objects_out_of_memory(object);
        core_copy_bytes(object->own_file, file, size);
        file = object->own_file;
    }
    object->kind = kind, object->file = (const uint8_t *)file, object->file_size = size;
    if (kind == HALFHASH_KIND_MODEL)
        OBJECTS_TRY(objects_outcome(object, halfhash_model_open(&object->model, file, size)));

    const uint32_t cpu = object->cpu;
    const size_t room = kind == HALFHASH_KIND_MODEL   ? halfhash_encoder_size(&object->model, cpu)
                        : kind == HALFHASH_KIND_INDEX ? halfhash_index_open_size(file, size, cpu)
                                                      : halfhash_gallery_open_size(file, size, cpu);
    /* A bad file needs no room, and opening it says why. */
    void *memory = object->memory = malloc(room + 1);
    if (!memory)
        return objects_out_of_memory(object);
    const int status =
        kind == HALFHASH_KIND_MODEL
            ? halfhash_encoder_init(&object->encoder, memory, room, &object->model, cpu)
        : kind == HALFHASH_KIND_INDEX
            ? halfhash_index_open(&object->index, memory, room, file, size, cpu)
            : halfhash_gallery_open(&object->gallery, memory, room, file, size, cpu);
    OBJECTS_TRY(objects_outcome(object, status));
    objects_read_settings(object);
    return in_place ? HALFHASH_DONE : objects_check_file(object);
}

int halfhash_object_create_index(halfhash_object *object, const halfhash_object *model,
                                 int32_t n_bytes, int metric) {
    if (!model && (n_bytes < 1 || n_bytes > 512))
        return objects_refuse(object, "A code has 1 to 512 bytes, not #.", n_bytes, 0);
    const halfhash_index_settings settings = {model ? &model->model : NULL, (size_t)n_bytes, metric,
                                              0};
    const size_t size = halfhash_index_create_size(&settings, object->cpu);
    void *memory = malloc(size + 1);
    halfhash_index *index = NULL;
    const int status = halfhash_index_create(&index, memory, size, &settings, object->cpu);
    return objects_replace(object, status, memory, index, NULL);
}

int halfhash_object_create_gallery(halfhash_object *object, const halfhash_object *model,
                                   int32_t n_keypoints) {
    if (n_keypoints < 1 || n_keypoints > HALFHASH_MAX_PICTURE_KEYPOINTS)
        return objects_refuse(object, "A picture keeps 1 to # keypoints, not #.",
                              HALFHASH_MAX_PICTURE_KEYPOINTS, n_keypoints);
    const halfhash_gallery_settings settings = {&model->model, (size_t)n_keypoints, 0, 0};
    const size_t size = halfhash_gallery_create_size(&settings, object->cpu);
    void *memory = malloc(size + 1);
    halfhash_gallery *gallery = NULL;
    const int status = halfhash_gallery_create(&gallery, memory, size, &settings, object->cpu);
    return objects_replace(object, status, memory, NULL, gallery);
}

static int objects_write(halfhash_object *object, void *file, size_t capacity, size_t *size) {
    return object->index
               ? halfhash_index_save((halfhash_index *)object->index, file, capacity, size)
               : halfhash_gallery_save((halfhash_gallery *)object->gallery, file, capacity, size);
}

int halfhash_object_save(halfhash_object *object) {
    if (object->file) {
        OBJECTS_TRY(objects_check_file(object)); /* A damaged file must not replace a sound one. */
        return objects_give_copy(object, 0, object->file, object->file_size);
    }
    size_t size = 0;
    objects_write(object, NULL, 0, &size);
    OBJECTS_TRY(objects_reserve(object, 0, size, 1));
    return objects_outcome(object, objects_write(object, object->buffers[0].bytes, size, &size));
}

int halfhash_object_save_model(halfhash_object *object) {
    return objects_give_copy(object, 0, object->model.header, encode_blob_size(&object->model));
}

uint64_t halfhash_object_fingerprint(const halfhash_object *object) {
    return object->model.header ? halfhash_model_fingerprint(&object->model) : 0;
}

size_t halfhash_object_features(const halfhash_object *object) {
    return object->model.header ? halfhash_model_features(&object->model) : 0;
}

size_t halfhash_object_bits(const halfhash_object *object) {
    return object->model.header ? halfhash_model_bits(&object->model) : 0;
}

size_t halfhash_object_bytes(const halfhash_object *object) { return object->n_bytes; }

size_t halfhash_object_count(const halfhash_object *object) {
    return object->index     ? halfhash_index_count(object->index)
           : object->gallery ? halfhash_gallery_count(object->gallery)
                             : 0;
}

const char *halfhash_object_kernel(const halfhash_object *object) {
    return object->encoder ? halfhash_encoder_kernel(object->encoder)
                           : halfhash_search_kernel(object->cpu);
}
