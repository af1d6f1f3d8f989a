/* The driver's requests of tests/encoder_c/gallery_calls.py. Each is an index's request, whose rows
 * are those of a grey image, and then a name. They use the index's slots in the same way. */
#include "halfhash_gallery.h"

enum { NAME_SLOT = TABLES_SLOT, FIND = NEAREST };

static const halfhash_gallery *gallery;

static halfhash_gallery *changeable_gallery(void) { return (halfhash_gallery *)(uintptr_t)gallery; }

static int replace_gallery(const index_request *request, uint32_t cpu) {
    const halfhash_gallery *opened = NULL;
    halfhash_gallery *made = NULL;
    const void *file = request->rows.values;
    size_t size, file_size = request->values_size;
    int status;
    if (request->call == CREATE) {
        halfhash_model model;
        halfhash_gallery_settings settings;
        halfhash_model_open(&model, file, file_size);
        settings.model = file_size ? &model : NULL;
        settings.capacity = request->a, settings.name_bytes = request->b;
        settings.n_keypoints = request->c;
        size = halfhash_gallery_create_size(&settings, cpu);
        void *memory = memory_for(request, spare_slot, &size);
        status = halfhash_gallery_create(&made, memory, size, &settings, cpu);
    } else if (request->call == COPY) {
        size = halfhash_gallery_copy_size(gallery, request->a, request->b);
        void *memory = memory_for(request, spare_slot, &size);
        status = halfhash_gallery_copy(&made, memory, size, gallery, request->a, request->b);
    } else {
        size = halfhash_gallery_open_size(file, file_size, cpu);
        void *memory = memory_for(request, spare_slot, &size);
        status = halfhash_gallery_open(&opened, memory, size, file, file_size, cpu);
    }
    if (status == HALFHASH_OK)
        gallery = made ? made : opened, spare_slot = 3 - spare_slot;
    return status;
}

static int merge_gallery(const index_request *request, uint32_t cpu) {
    const halfhash_gallery *other;
    const void *file = request->rows.values;
    const size_t size = halfhash_gallery_open_size(file, request->values_size, cpu);
    void *memory = dirty_buffer(WORK_SLOT, size, offset);
    const int status = halfhash_gallery_open(&other, memory, size, file, request->values_size, cpu);
    return status ? status : halfhash_gallery_merge(changeable_gallery(), other);
}

static int save_gallery(const index_request *request) {
    size_t size = 0, needed;
    halfhash_gallery_save(changeable_gallery(), NULL, 0, &size);
    void *file = memory_for(request, WORK_SLOT, &size);
    const int status = halfhash_gallery_save(changeable_gallery(), file, size, &needed);
    put_bytes(file, status ? 0 : size);
    return status;
}

/* Describes the request's image, and gives the working memory for it. */
static void *begin_image(const index_request *request, halfhash_image *image, size_t *size) {
    image->pixels = (const uint8_t *)request->rows.values;
    image->width = request->a, image->height = request->rows.count;
    image->stride = request->rows.stride, image->format = HALFHASH_FORMAT_GREY;
    *size = halfhash_gallery_work_size(gallery, image->width, image->height);
    return memory_for(request, WORK_SLOT, size);
}

static int add_picture(const index_request *request, const char *name, size_t name_size) {
    halfhash_image image;
    halfhash_added added;
    size_t size;
    void *memory = begin_image(request, &image, &size);
    const int status =
        halfhash_gallery_add(changeable_gallery(), name, name_size, &image, &added, memory, size);
    put_word(!status && added.is_plain);
    put_bytes(!status && added.duplicate.name ? added.duplicate.name : name,
              status ? 0 : added.duplicate.name_size);
    return status;
}

static int find_pictures(const index_request *request) {
    halfhash_image image;
    size_t size, count;
    void *memory = begin_image(request, &image, &size);
    halfhash_sighting *seen = (void *)dirty_buffer(RESULTS_SLOT, request->b * sizeof *seen, AT_END);
    const int status =
        halfhash_gallery_find(gallery, &image, seen, request->b, &count, memory, size);
    put_word((uint32_t)count);
    for (; count--; seen++) {
        put_bytes(seen->picture.name, seen->picture.name_size + 1);
        put_word(seen->picture.width), put_word(seen->picture.height);
        put_bytes(seen->corners, sizeof seen->corners);
    }
    return status;
}

/* The gallery's own pointer to a picture's name. */
static const char *own_name(size_t number) {
    const size_t size = halfhash_gallery_count(gallery) * sizeof(halfhash_picture);
    halfhash_picture *pictures = (void *)dirty_buffer(RESULTS_SLOT, size, AT_END);
    halfhash_gallery_pictures(gallery, pictures);
    return pictures[number].name;
}

static void use_gallery(uint32_t cpu) {
    index_request request;
    get_request(&request);
    size_t name_size;
    const char *name = (const char *)get_bytes(NAME_SLOT, &name_size);
    const uint32_t call = request.call, owner = get_word();
    name = owner ? own_name(owner - 1) : name;
    put_word((uint32_t)(call == ADD ? add_picture(&request, name, name_size)
                        : call == REMOVE
                            ? halfhash_gallery_remove(changeable_gallery(), name, name_size)
                        : call == MERGE ? merge_gallery(&request, cpu)
                        : call == CHECK ? halfhash_gallery_check(gallery)
                        : call == SAVE  ? save_gallery(&request)
                        : call == FIND  ? find_pictures(&request)
                                        : replace_gallery(&request, cpu)));
    put_word((uint32_t)halfhash_gallery_count(gallery));
}
