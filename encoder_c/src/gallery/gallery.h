/* A gallery in memory, and what the files of this module share.
 *
 * Every picture's keypoints are rows of one index. The high bits of a row's id are its picture's
 * number, and the low bits are the keypoint's place, so that a search gives all that a vote needs.
 * Each picture also has a record, a name, and an entry for each keypoint that leads to its row. A
 * removed picture keeps these, and its number, until the gallery is next packed. */
#ifndef HALFHASH_GALLERY_GALLERY_H
#define HALFHASH_GALLERY_GALLERY_H

#include "../../include/halfhash_gallery.h"
#include "../encode/embedded.h"
#include "../index/index.h"

/* A place holds x and y in 1,024ths of the picture, the angle in 64ths of a turn, and the level. */
enum {
    GALLERY_Y_SHIFT = 10,
    GALLERY_ANGLE_SHIFT = 20,
    GALLERY_LEVEL_SHIFT = 26,
    GALLERY_PLACE_BITS = 29
};

/* The fields of a record, of 4 bytes each. An end is the next picture's start. */
enum {
    GALLERY_KEYPOINTS_END,
    GALLERY_NAME_END,
    GALLERY_WIDTH, /* 0 once the picture is removed */
    GALLERY_HEIGHT,
    GALLERY_SIDE, /* the longer side of the finest level that was searched for keypoints */
    GALLERY_RECORD_BYTES = 20
};

/* The arrays, in the order of a file. An entry is a row's number in a file, and a place in memory,
 * where rows move. */
enum { GALLERY_RECORDS, GALLERY_NAMES, GALLERY_ENTRIES, GALLERY_ARRAY_COUNT };

struct halfhash_gallery {
    halfhash_model model;
    const halfhash_encoder *encoder;
    const halfhash_index *index;
    uint32_t cpu;
    size_t n_keypoints; /* the most for a picture */
    size_t count, name_bytes;
    uint8_t *arrays[GALLERY_ARRAY_COUNT];
    size_t lengths[GALLERY_ARRAY_COUNT]; /* in records, bytes and entries, with the removed ones */
    size_t entry_bytes;
    const uint8_t *file; /* if opened */
    /* The rest is for a gallery that can be changed. */
    halfhash_index *writable;
    size_t capacity, name_capacity;
    size_t rooms[GALLERY_ARRAY_COUNT]; /* the most that each length may reach */
    uint32_t *by_name;                 /* a hash table of pictures */
    uint32_t n_buckets;
    uint32_t *numbers;  /* each picture's new number, after packing */
    uint8_t *held_name; /* a copy of the name being added, since packing moves names */
};

static inline size_t gallery_array_size(const size_t *lengths, size_t entry_bytes, int array) {
    const size_t width = array == GALLERY_RECORDS ? (size_t)GALLERY_RECORD_BYTES
                         : array == GALLERY_NAMES ? 1
                                                  : entry_bytes;
    return width * lengths[array];
}

static inline uint8_t *gallery_field_at(const halfhash_gallery *gallery, size_t picture,
                                        size_t field) {
    return gallery->arrays[GALLERY_RECORDS] + picture * GALLERY_RECORD_BYTES + 4 * field;
}

static inline uint32_t gallery_field(const halfhash_gallery *gallery, size_t picture,
                                     size_t field) {
    return core_read_u32(gallery_field_at(gallery, picture, field));
}

/* The length of a picture's part of the names or the entries. It is 0 if the record is damaged. */
static inline size_t gallery_span(const halfhash_gallery *gallery, size_t picture, int array,
                                  size_t *start) {
    const size_t field = array == GALLERY_NAMES ? GALLERY_NAME_END : GALLERY_KEYPOINTS_END;
    const size_t most = array == GALLERY_NAMES ? HALFHASH_MAX_NAME_BYTES + 1 : gallery->n_keypoints;
    const uint32_t from = picture ? gallery_field(gallery, picture - 1, field) : 0;
    const uint32_t to = gallery_field(gallery, picture, field);
    const bool is_sound = from <= to && to <= gallery->lengths[array] && to - from <= most;
    *start = is_sound ? (size_t)from : 0;
    return is_sound ? (size_t)(to - from) : 0;
}

static inline bool gallery_holds(const halfhash_gallery *gallery, uint64_t picture) {
    return picture < gallery->lengths[GALLERY_RECORDS] &&
           gallery_field(gallery, (size_t)picture, GALLERY_WIDTH) &&
           gallery_field(gallery, (size_t)picture, GALLERY_HEIGHT) &&
           gallery_field(gallery, (size_t)picture, GALLERY_SIDE);
}

static inline bool gallery_is_named(const halfhash_gallery *gallery, size_t picture,
                                    const char *name, size_t name_size) {
    size_t start, left = name_size;
    if (gallery_span(gallery, picture, GALLERY_NAMES, &start) != name_size + 1)
        return false;
    /* Names in a series differ at their end. */
    while (left && gallery->arrays[GALLERY_NAMES][start + left - 1] == (uint8_t)name[left - 1])
        left--;
    return !left;
}

/* The bucket of the last picture with this name, which may be removed, or else the empty one for
 * it. The gallery must be one that can be changed. */
static inline uint32_t *gallery_bucket_of(const halfhash_gallery *gallery, const char *name,
                                          size_t name_size) {
    uint32_t at =
        core_hash(halfhash_core_crc32((const uint8_t *)name, name_size), gallery->n_buckets);
    while (gallery->by_name[at] != INDEX_NO_ROW &&
           !gallery_is_named(gallery, (size_t)gallery->by_name[at], name, name_size))
        at = at + 1 < gallery->n_buckets ? at + 1 : 0;
    return &gallery->by_name[at];
}

static inline int64_t gallery_id(size_t picture, uint32_t place) {
    return (int64_t)((uint64_t)picture << GALLERY_PLACE_BITS | place);
}

static inline uint32_t gallery_place_of(int64_t id) {
    return (uint32_t)id & ((UINT32_C(1) << GALLERY_PLACE_BITS) - 1);
}

/* The row of one of a picture's entries, or INDEX_NO_ROW if it is damaged. */
static inline uint32_t gallery_row_at(const halfhash_gallery *gallery, size_t picture,
                                      size_t entry) {
    const size_t width = gallery->entry_bytes;
    const uint32_t value =
        (uint32_t)core_read_bytes(gallery->arrays[GALLERY_ENTRIES] + entry * width, width);
    if (gallery->writable)
        return halfhash_index_row_of(gallery->index, gallery_id(picture, value));
    return value < gallery->index->shape.n_rows ? value : INDEX_NO_ROW;
}

static inline void gallery_describe(const halfhash_gallery *gallery, size_t number,
                                    halfhash_picture *picture) {
    size_t start;
    const size_t size = gallery_span(gallery, number, GALLERY_NAMES, &start);
    const char *name = (const char *)gallery->arrays[GALLERY_NAMES] + start;
    const bool is_ended = size && !name[size - 1];
    picture->name = is_ended ? name : "";
    picture->name_size = is_ended ? size - 1 : 0;
    picture->width = gallery_field(gallery, number, GALLERY_WIDTH);
    picture->height = gallery_field(gallery, number, GALLERY_HEIGHT);
    picture->n_keypoints = gallery_span(gallery, number, GALLERY_ENTRIES, &start);
}

#endif
