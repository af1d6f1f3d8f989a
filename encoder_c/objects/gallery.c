/* A gallery's calls. */
#include "../src/gallery/stages.h"
#include "object.h"

static int objects_list(halfhash_object *object, const halfhash_picture *pictures, size_t count) {
    size_t name_bytes = 0;
    for (size_t at = 0; at < count; at++)
        name_bytes += pictures[at].name_size;
    OBJECTS_TRY(objects_reserve(object, 0, count, 4 * sizeof(int32_t)));
    OBJECTS_TRY(objects_reserve(object, 1, name_bytes, 1));
    int32_t *fields = (int32_t *)object->buffers[0].bytes;
    char *names = (char *)object->buffers[1].bytes;
    for (const halfhash_picture *picture = pictures; picture < pictures + count; picture++) {
        *fields++ = (int32_t)picture->name_size;
        *fields++ = (int32_t)picture->width;
        *fields++ = (int32_t)picture->height;
        *fields++ = (int32_t)picture->n_keypoints;
        core_copy_bytes(names, picture->name, picture->name_size);
        names += picture->name_size;
    }
    return HALFHASH_DONE;
}

int halfhash_object_pictures(halfhash_object *gallery) {
    const size_t count = halfhash_object_count(gallery);
    OBJECTS_TRY(objects_reserve(gallery, 2, count, sizeof(halfhash_picture)));
    halfhash_picture *pictures = (halfhash_picture *)gallery->buffers[2].bytes;
    OBJECTS_TRY(objects_outcome(gallery, halfhash_gallery_pictures(gallery->gallery, pictures)));
    return objects_list(gallery, pictures, count);
}

/* Copies the gallery, with room for half as much again and for a name of this size. */
static int objects_grow_gallery(halfhash_object *object, size_t name_size) {
    halfhash_gallery_settings settings;
    core_fill_bytes(&settings, 0, sizeof settings);
    halfhash_gallery_get_settings(object->gallery, &settings);
    const size_t count = halfhash_object_count(object);
    const size_t pictures = core_min_size(count / 2 + 16, HALFHASH_MAX_PICTURES - count);
    const size_t names = name_size + 1024 + core_min_size(settings.name_bytes / 2, 1 << 24);
    const size_t size = halfhash_gallery_copy_size(object->gallery, pictures, names);
    void *memory = size ? malloc(size) : NULL;
    halfhash_gallery *copy = NULL;
    const int status = halfhash_gallery_copy(&copy, memory, size, object->gallery, pictures, names);
    return objects_replace(object, status, memory, NULL, copy);
}

static int objects_reserve_frame(halfhash_object *object, const halfhash_image *image) {
    const size_t size = halfhash_gallery_work_size(object->gallery, image->width, image->height);
    return objects_reserve(object, OBJECTS_WORK, size, 1);
}

int halfhash_object_add_picture(halfhash_object *gallery, const char *name, size_t size) {
    halfhash_image image;
    OBJECTS_TRY(objects_take_image(gallery, &image));
    if (size > HALFHASH_MAX_NAME_BYTES)
        return objects_refuse(gallery, "The name has # bytes, and the limit is #.", (ptrdiff_t)size,
                              HALFHASH_MAX_NAME_BYTES);
    const objects_buffer *work = &gallery->buffers[OBJECTS_WORK];
    halfhash_added added;
    int status = HALFHASH_ERROR_CAPACITY;
    for (int grown = gallery->file != NULL; grown < 2 && status == HALFHASH_ERROR_CAPACITY;
         grown++) {
        if (grown)
            OBJECTS_TRY(objects_grow_gallery(gallery, size));
        OBJECTS_TRY(objects_reserve_frame(gallery, &image));
        status = halfhash_gallery_add((halfhash_gallery *)gallery->gallery, size ? name : "", size,
                                      &image, &added, work->bytes, work->size);
    }
    if (status == HALFHASH_ERROR_CAPACITY)
        return objects_refuse(gallery, "A gallery holds up to # pictures.", HALFHASH_MAX_PICTURES,
                              0);
    OBJECTS_TRY(objects_outcome(gallery, status));
    const int32_t facts[2] = {(int32_t)added.n_keypoints, added.is_plain != 0};
    OBJECTS_TRY(objects_give_copy(gallery, 2, facts, sizeof facts));
    return objects_list(gallery, &added.duplicate, added.duplicate.name != NULL);
}

int halfhash_object_remove_picture(halfhash_object *gallery, const char *name, size_t size) {
    if (gallery->file)
        OBJECTS_TRY(objects_grow_gallery(gallery, 0));
    return objects_outcome(gallery, halfhash_gallery_remove((halfhash_gallery *)gallery->gallery,
                                                            size ? name : "", size));
}

int halfhash_object_find(halfhash_object *gallery, int n_stages) {
    halfhash_image image;
    OBJECTS_TRY(objects_take_image(gallery, &image));
    OBJECTS_TRY(objects_reserve_frame(gallery, &image));
    const objects_buffer *work = &gallery->buffers[OBJECTS_WORK];
    halfhash_sighting found[HALFHASH_MAX_SIGHTINGS];
    halfhash_picture pictures[HALFHASH_MAX_SIGHTINGS];
    size_t count;
    const int status =
        halfhash_gallery_find_until(n_stages - 1, gallery->gallery, &image, found,
                                    HALFHASH_MAX_SIGHTINGS, &count, work->bytes, work->size);
    OBJECTS_TRY(objects_outcome(gallery, status));
    OBJECTS_TRY(objects_reserve(gallery, 2, count, 17 * sizeof(float)));
    float *numbers = (float *)gallery->buffers[2].bytes;
    for (size_t at = 0; at < count; at++, numbers += 17) {
        core_copy_bytes(&pictures[at], &found[at].picture, sizeof *pictures);
        pictures[at].n_keypoints = found[at].inliers;
        core_copy_bytes(numbers, found[at].corners, sizeof found->corners);
        core_copy_bytes(numbers + 8, found[at].homography, sizeof found->homography);
    }
    return objects_list(gallery, pictures, count);
}
