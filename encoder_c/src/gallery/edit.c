/* Adds, removes and merges pictures. */
#include "frame.h"

/* The number of the picture with this name. If there is none, gallery_holds is false for it. */
static size_t gallery_named(const halfhash_gallery *gallery, const char *name, size_t name_size) {
    return (size_t)*gallery_bucket_of(gallery, name, name_size);
}

static void gallery_enter_name(halfhash_gallery *gallery, size_t number) {
    halfhash_picture picture;
    gallery_describe(gallery, number, &picture);
    *gallery_bucket_of(gallery, picture.name, picture.name_size) = (uint32_t)number;
}

/* Starts the hash table again. */
static void gallery_enter_names(halfhash_gallery *gallery) {
    core_fill_bytes(gallery->by_name, 0xFF, 4 * (size_t)gallery->n_buckets);
    for (size_t number = 0; number < gallery->lengths[GALLERY_RECORDS]; number++)
        gallery_enter_name(gallery, number);
}

static void gallery_remove_picture(halfhash_gallery *gallery, size_t number) {
    if (!gallery_holds(gallery, number))
        return;
    size_t first;
    gallery->name_bytes -= gallery_span(gallery, number, GALLERY_NAMES, &first) - 1;
    const size_t count = gallery_span(gallery, number, GALLERY_ENTRIES, &first);
    for (size_t entry = first; entry < first + count; entry++) {
        const int64_t id =
            gallery_id(number, core_read_u32(gallery->arrays[GALLERY_ENTRIES] + 4 * entry));
        halfhash_index_remove(gallery->writable, &id, 1);
    }
    core_write_u32(gallery_field_at(gallery, number, GALLERY_WIDTH), 0);
    gallery->count--;
}

/* Closes the gaps that removed pictures left. */
static void gallery_pack(halfhash_gallery *gallery) {
    const size_t n_records = gallery->lengths[GALLERY_RECORDS];
    if (gallery->count == n_records)
        return;
    size_t count = 0, read[GALLERY_ARRAY_COUNT] = {0, 0, 0},
           written[GALLERY_ARRAY_COUNT] = {0, 0, 0};
    for (size_t number = 0; number < n_records; number++) {
        const bool is_kept = gallery_holds(gallery, number);
        for (int array = GALLERY_NAMES; array <= GALLERY_ENTRIES; array++) {
            const size_t field = array == GALLERY_NAMES ? GALLERY_NAME_END : GALLERY_KEYPOINTS_END;
            const size_t width = array == GALLERY_NAMES ? 1 : 4;
            const size_t length = (size_t)gallery_field(gallery, number, field) - read[array];
            uint8_t *bytes = gallery->arrays[array];
            core_copy_bytes(bytes + written[array] * width, bytes + read[array] * width,
                            is_kept ? length * width : 0);
            read[array] += length;
            written[array] += is_kept ? length : 0;
            core_write_u32(gallery_field_at(gallery, number, field), written[array]);
        }
        gallery->numbers[number] = is_kept ? (uint32_t)count : INDEX_NO_ROW;
        if (is_kept)
            core_copy_bytes(gallery_field_at(gallery, count++, 0),
                            gallery_field_at(gallery, number, 0), GALLERY_RECORD_BYTES);
    }
    written[GALLERY_RECORDS] = count;
    core_copy_bytes(gallery->lengths, written, sizeof written);
    halfhash_index_renumber(gallery->writable, GALLERY_PLACE_BITS, gallery->numbers, n_records);
    gallery_enter_names(gallery);
}

/* Starts a picture with no keypoints, in place of any with its name. There must be room. */
static size_t gallery_begin_picture(halfhash_gallery *gallery, const halfhash_picture *picture,
                                    uint32_t side) {
    size_t *lengths = gallery->lengths;
    gallery_remove_picture(gallery, gallery_named(gallery, picture->name, picture->name_size));
    /* The name may lie among the gallery's own, which packing moves. */
    core_copy_bytes(gallery->held_name, picture->name, picture->name_size);
    if (lengths[GALLERY_RECORDS] == gallery->rooms[GALLERY_RECORDS] ||
        lengths[GALLERY_NAMES] + picture->name_size >= gallery->rooms[GALLERY_NAMES])
        gallery_pack(gallery);
    const size_t number = lengths[GALLERY_RECORDS]++;
    uint8_t *name = gallery->arrays[GALLERY_NAMES] + lengths[GALLERY_NAMES];
    core_copy_bytes(name, gallery->held_name, picture->name_size);
    name[picture->name_size] = 0;
    lengths[GALLERY_NAMES] += picture->name_size + 1;
    const uint32_t fields[] = {(uint32_t)lengths[GALLERY_ENTRIES], (uint32_t)lengths[GALLERY_NAMES],
                               picture->width, picture->height, side};
    for (size_t field = 0; 4 * field < GALLERY_RECORD_BYTES; field++)
        core_write_bytes(gallery_field_at(gallery, number, field), fields[field], 4);
    gallery_enter_name(gallery, number);
    gallery->count++;
    gallery->name_bytes += picture->name_size;
    return number;
}

/* Gives the last picture another keypoint, unless it has one at that place. */
static void gallery_append(halfhash_gallery *gallery, size_t number, uint32_t place,
                           const uint8_t *code) {
    const int64_t id = gallery_id(number, place);
    const halfhash_rows row = {code, 1, 0, HALFHASH_TYPE_CODE};
    if (halfhash_index_row_of(gallery->index, id) != INDEX_NO_ROW ||
        halfhash_index_add(gallery->writable, &row, &id))
        return;
    core_write_bytes(gallery->arrays[GALLERY_ENTRIES] + 4 * gallery->lengths[GALLERY_ENTRIES]++,
                     place, 4);
    core_write_u32(gallery_field_at(gallery, number, GALLERY_KEYPOINTS_END),
                   gallery->lengths[GALLERY_ENTRIES]);
}

static bool gallery_has_room(const halfhash_gallery *gallery, size_t n_pictures,
                             size_t name_bytes) {
    return n_pictures <= gallery->capacity - gallery->count &&
           name_bytes <= gallery->name_capacity - gallery->name_bytes;
}

/* The number of another picture that surely matches a fifth of the keypoints just extracted, or
 * SIZE_MAX. */
static size_t gallery_look_alike(gallery_frame *frame, const halfhash_image *image, size_t own) {
    gallery_recognise(frame, image, GALLERY_VERIFY);
    for (size_t at = 0; at < frame->n_candidates; at++)
        if (frame->candidates[at].picture != own &&
            5 * frame->candidates[at].score > (float)(uint32_t)frame->found.count)
            return frame->candidates[at].picture;
    return SIZE_MAX;
}

int halfhash_gallery_add(halfhash_gallery *gallery, const char *name, size_t name_size,
                         const halfhash_image *image, halfhash_added *added, void *memory,
                         size_t size) {
    if (!gallery || !gallery->writable || !name || name_size > HALFHASH_MAX_NAME_BYTES || !image ||
        !image->width || !image->height)
        return HALFHASH_ERROR_ARGUMENT;
    gallery_frame frame;
    int status = gallery_begin_frame(&frame, gallery, image, memory, size);
    if (status != HALFHASH_OK)
        return status;
    const size_t own = gallery_named(gallery, name, name_size);
    if (!gallery_holds(gallery, own) && !gallery_has_room(gallery, 1, name_size))
        return HALFHASH_ERROR_CAPACITY;
    if ((status = gallery_extract(&frame, image, GALLERY_PICTURE_SIDE, gallery->n_keypoints)) !=
        HALFHASH_OK)
        return status;
    const size_t twin = added ? gallery_look_alike(&frame, image, own) : SIZE_MAX;

    const size_t n_records = gallery->lengths[GALLERY_RECORDS];
    const halfhash_picture picture = {name, name_size, (uint32_t)image->width,
                                      (uint32_t)image->height, 0};
    const size_t number = gallery_begin_picture(gallery, &picture, frame.side);
    for (size_t at = 0; at < frame.found.count; at++)
        gallery_append(gallery, number, gallery_place(&frame, image, at),
                       frame.found.codes + at * gallery->index->shape.n_bytes);
    if (added) {
        size_t first;
        core_fill_bytes(added, 0, sizeof *added);
        added->duplicate.name = NULL;
        added->n_keypoints = gallery_span(gallery, number, GALLERY_ENTRIES, &first);
        added->is_plain = gallery_is_plain(&frame);
        if (twin != SIZE_MAX) /* The pictures were packed if the new one did not come last. */
            gallery_describe(gallery, number == n_records ? twin : (size_t)gallery->numbers[twin],
                             &added->duplicate);
    }
    return HALFHASH_OK;
}

int halfhash_gallery_remove(halfhash_gallery *gallery, const char *name, size_t name_size) {
    if (!gallery || !gallery->writable || !name)
        return HALFHASH_ERROR_ARGUMENT;
    if (name_size <= HALFHASH_MAX_NAME_BYTES)
        gallery_remove_picture(gallery, gallery_named(gallery, name, name_size));
    return HALFHASH_OK;
}

static void gallery_merge_picture(halfhash_gallery *gallery, const halfhash_gallery *other,
                                  size_t from) {
    halfhash_picture picture;
    gallery_describe(other, from, &picture);
    const size_t number =
        gallery_begin_picture(gallery, &picture, gallery_field(other, from, GALLERY_SIDE));
    size_t first;
    const size_t count = gallery_span(other, from, GALLERY_ENTRIES, &first);
    for (size_t entry = first; entry < first + count; entry++) {
        const uint32_t row = gallery_row_at(other, from, entry);
        if (row != INDEX_NO_ROW)
            gallery_append(gallery, number, gallery_place_of(index_id_at(other->index, row)),
                           index_code_at(other->index, INDEX_CODES, row));
    }
}

int halfhash_gallery_merge(halfhash_gallery *gallery, const halfhash_gallery *other) {
    if (!gallery || !gallery->writable || !other || gallery->n_keypoints != other->n_keypoints ||
        gallery->index->shape.n_bytes != other->index->shape.n_bytes ||
        halfhash_model_fingerprint(&gallery->model) != halfhash_model_fingerprint(&other->model))
        return HALFHASH_ERROR_ARGUMENT;
    const int status = halfhash_gallery_check(other);
    if (status != HALFHASH_OK || gallery == other)
        return status;
    size_t n_new = 0, name_bytes = 0;
    for (size_t from = 0; from < other->lengths[GALLERY_RECORDS]; from++) {
        halfhash_picture picture;
        gallery_describe(other, from, &picture);
        if (gallery_holds(other, from) &&
            !gallery_holds(gallery, gallery_named(gallery, picture.name, picture.name_size)))
            n_new++, name_bytes += picture.name_size;
    }
    if (!gallery_has_room(gallery, n_new, name_bytes))
        return HALFHASH_ERROR_CAPACITY;
    for (size_t from = 0; from < other->lengths[GALLERY_RECORDS]; from++)
        if (gallery_holds(other, from))
            gallery_merge_picture(gallery, other, from);
    return HALFHASH_OK;
}
