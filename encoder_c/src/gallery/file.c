/* Opens, checks and writes .hhg files. docs/reference/formats.md describes them.
 *
 * The head is a container with the model. The arrays follow it with a checksum of their own, and
 * then comes a whole index file. */
#include "../keypoints/stages.h"
#include "gallery.h"

enum {
    GALLERY_AT_LENGTHS = 12,
    GALLERY_AT_KEYPOINTS = 24,
    GALLERY_AT_BODY_CRC = 28,
    GALLERY_HEADER_BYTES = 32,
    GALLERY_INDEX_ALIGNMENT = 64
};

static const core_format gallery_format = {
    {0x89, 'H', 'H', 'G'}, 1, GALLERY_HEADER_BYTES, UINT32_C(512) << 20};

/* The fewest bytes that hold the number `n_entries`. */
static size_t gallery_entry_bytes(size_t n_entries) {
    return (size_t)core_log2((uint32_t)n_entries) / 8 + 1;
}

/* Where an array starts, or with GALLERY_ARRAY_COUNT where the index does. */
static size_t gallery_array_offset(const size_t *lengths, size_t head_size, int array) {
    size_t offset = head_size;
    for (int before = 0; before < array; before++)
        offset +=
            gallery_array_size(lengths, gallery_entry_bytes(lengths[GALLERY_ENTRIES]), before);
    return array == GALLERY_ARRAY_COUNT ? core_round_up(offset, GALLERY_INDEX_ALIGNMENT) : offset;
}

static size_t gallery_opened_offset(const halfhash_gallery *gallery, int array) {
    return gallery_array_offset(gallery->lengths,
                                (size_t)core_read_u32(gallery->file + CORE_AT_SIZE), array);
}

/* Reads all but the index. */
static int gallery_read(halfhash_gallery *gallery, const uint8_t *file, size_t size) {
    core_fill_bytes(gallery, 0, sizeof *gallery);
    const int status = encode_read_head(&gallery_format, file, size, &gallery->model);
    if (status != HALFHASH_OK)
        return status;
    const uint32_t n_keypoints = core_read_u32(file + GALLERY_AT_KEYPOINTS),
                   count = core_read_u32(file + GALLERY_AT_LENGTHS),
                   name_bytes = core_read_u32(file + GALLERY_AT_LENGTHS + 4),
                   n_entries = core_read_u32(file + GALLERY_AT_LENGTHS + 8);
    /* These limits keep every offset below 2^31. */
    if (!gallery->model.header || !n_keypoints || n_keypoints > HALFHASH_MAX_PICTURE_KEYPOINTS ||
        count > HALFHASH_MAX_PICTURES || name_bytes < count ||
        name_bytes > count * (HALFHASH_MAX_NAME_BYTES + 1) || n_entries > count * n_keypoints)
        return HALFHASH_ERROR_CORRUPT;
    if (!halfhash_keypoints_is_pixel_model(&gallery->model))
        return HALFHASH_ERROR_UNSUPPORTED;
    gallery->file = file;
    gallery->n_keypoints = (size_t)n_keypoints;
    gallery->count = gallery->capacity = gallery->lengths[GALLERY_RECORDS] = (size_t)count;
    gallery->name_bytes = gallery->name_capacity = (size_t)(name_bytes - count);
    gallery->lengths[GALLERY_NAMES] = (size_t)name_bytes;
    gallery->lengths[GALLERY_ENTRIES] = (size_t)n_entries;
    gallery->entry_bytes = gallery_entry_bytes((size_t)n_entries);
    if (gallery_opened_offset(gallery, GALLERY_ARRAY_COUNT) > size)
        return HALFHASH_ERROR_TRUNCATED;
    /* Only a gallery that can be changed writes through these. */
    for (int array = 0; array < GALLERY_ARRAY_COUNT; array++)
        gallery->arrays[array] =
            (uint8_t *)(uintptr_t)(file + gallery_opened_offset(gallery, array));
    return HALFHASH_OK;
}

/* Lays out an opened gallery as the arena's first piece, and fills it if the arena has memory. */
static int gallery_open_in(const void *file, size_t file_size, uint32_t cpu, core_arena *memory) {
    halfhash_gallery unused;
    halfhash_gallery *gallery =
        (halfhash_gallery *)core_arena_take_zeroed(memory, &unused, sizeof unused);
    int status = gallery_read(gallery, (const uint8_t *)file, file_size);
    if (status != HALFHASH_OK)
        return status;
    gallery->cpu = cpu;
    gallery->encoder = encode_take_encoder(&gallery->model, cpu, memory);
    const size_t offset = gallery_opened_offset(gallery, GALLERY_ARRAY_COUNT);
    const size_t size = halfhash_index_open_size(gallery->file + offset, file_size - offset, cpu);
    void *piece = core_arena_take(memory, size);
    if (size && !piece)
        return HALFHASH_OK;
    status = halfhash_index_open(&gallery->index, piece, size, gallery->file + offset,
                                 file_size - offset, cpu);
    if (status != HALFHASH_OK)
        return status == HALFHASH_ERROR_MAGIC ? HALFHASH_ERROR_CORRUPT : status;
    const halfhash_index *index = gallery->index;
    return index->model.header || index->count != gallery->lengths[GALLERY_ENTRIES] ||
                   index->shape.n_bytes != halfhash_model_bytes(&gallery->model)
               ? HALFHASH_ERROR_CORRUPT
               : HALFHASH_OK;
}

size_t halfhash_gallery_open_size(const void *file, size_t file_size, uint32_t cpu) {
    core_arena counter = {NULL, 0};
    return gallery_open_in(file, file_size, cpu, &counter) ? 0 : core_arena_size(&counter);
}

int halfhash_gallery_open(const halfhash_gallery **gallery, void *memory, size_t size,
                          const void *file, size_t file_size, uint32_t cpu) {
    if (!gallery)
        return HALFHASH_ERROR_ARGUMENT;
    *gallery = NULL;
    core_arena counter = {NULL, 0};
    int status = gallery_open_in(file, file_size, cpu, &counter);
    if (status != HALFHASH_OK ||
        (status = core_check_memory(memory, size, core_arena_size(&counter))) != HALFHASH_OK)
        return status;
    core_arena pieces = {core_align(memory), 0};
    if ((status = gallery_open_in(file, file_size, cpu, &pieces)) == HALFHASH_OK)
        *gallery = (const halfhash_gallery *)(void *)pieces.base;
    return status;
}

/* Whether each of a picture's entries leads to a row of that picture, with an id of its own. */
static bool gallery_has_own_rows(const halfhash_gallery *gallery, size_t number, size_t first,
                                 size_t count) {
    /* An id is compared with those before it only if one of them had the same hash. */
    uint8_t seen[512];
    core_fill_bytes(seen, 0, sizeof seen);
    for (size_t entry = first; entry < first + count; entry++) {
        const uint32_t row = gallery_row_at(gallery, number, entry);
        const int64_t id = row == INDEX_NO_ROW ? -1 : index_id_at(gallery->index, row);
        if ((uint64_t)id >> GALLERY_PLACE_BITS != number)
            return false;
        const uint32_t hash = core_hash((uint64_t)id, 8 * sizeof seen);
        for (size_t other = seen[hash / 8] >> hash % 8 & 1 ? first : entry; other < entry; other++)
            if (index_id_at(gallery->index, gallery_row_at(gallery, number, other)) == id)
                return false;
        seen[hash / 8] |= (uint8_t)(1 << hash % 8);
    }
    return true;
}

static bool gallery_is_sound(const halfhash_gallery *gallery, size_t number, size_t *totals) {
    size_t first;
    const size_t name_size = gallery_span(gallery, number, GALLERY_NAMES, &first);
    if (!gallery_holds(gallery, number) || !name_size || first != totals[GALLERY_NAMES] ||
        gallery->arrays[GALLERY_NAMES][first + name_size - 1])
        return false;
    const size_t count = gallery_span(gallery, number, GALLERY_ENTRIES, &first);
    totals[GALLERY_NAMES] += name_size;
    totals[GALLERY_ENTRIES] += count;
    return gallery_field(gallery, number, GALLERY_KEYPOINTS_END) == totals[GALLERY_ENTRIES] &&
           gallery_has_own_rows(gallery, number, first, count);
}

int halfhash_gallery_check(const halfhash_gallery *gallery) {
    if (!gallery || !gallery->file)
        return gallery ? HALFHASH_OK : HALFHASH_ERROR_ARGUMENT;
    const size_t size =
        gallery_opened_offset(gallery, GALLERY_ARRAY_COUNT) - gallery_opened_offset(gallery, 0);
    if (halfhash_core_crc32(gallery->arrays[0], size) !=
        core_read_u32(gallery->file + GALLERY_AT_BODY_CRC))
        return HALFHASH_ERROR_CHECKSUM;
    const int status = halfhash_index_check(gallery->index);
    size_t number = 0, totals[GALLERY_ARRAY_COUNT] = {0, 0, 0};
    while (number < gallery->count && gallery_is_sound(gallery, number, totals))
        number++;
    const bool is_whole = number == gallery->count &&
                          totals[GALLERY_NAMES] == gallery->lengths[GALLERY_NAMES] &&
                          totals[GALLERY_ENTRIES] == gallery->lengths[GALLERY_ENTRIES];
    return status != HALFHASH_OK || is_whole ? status : HALFHASH_ERROR_CORRUPT;
}

static void gallery_write_entries(const halfhash_gallery *gallery, uint8_t *to) {
    const size_t width = gallery_entry_bytes(gallery->lengths[GALLERY_ENTRIES]);
    for (size_t number = 0, first; number < gallery->count; number++) {
        const size_t count = gallery_span(gallery, number, GALLERY_ENTRIES, &first);
        for (size_t entry = first; entry < first + count; entry++)
            core_write_bytes(to + entry * width, gallery_row_at(gallery, number, entry), width);
    }
}

int halfhash_gallery_save(halfhash_gallery *gallery, void *file, size_t capacity,
                          size_t *file_size) {
    if (!gallery || !gallery->writable || !file_size || (capacity && !file))
        return HALFHASH_ERROR_ARGUMENT;
    gallery_pack(gallery);
    const size_t *lengths = gallery->lengths,
                 head_size = encode_head_size(&gallery_format, &gallery->model);
    const size_t index_start = gallery_array_offset(lengths, head_size, GALLERY_ARRAY_COUNT);
    size_t index_size;
    halfhash_index_save(gallery->writable, NULL, 0, &index_size);
    *file_size = index_start + index_size;
    if (*file_size > capacity)
        return HALFHASH_ERROR_CAPACITY;

    uint8_t *bytes = (uint8_t *)file;
    core_fill_bytes(bytes, 0, index_start);
    for (int array = 0; array < GALLERY_ARRAY_COUNT; array++)
        core_write_u32(bytes + GALLERY_AT_LENGTHS + 4 * array, lengths[array]);
    core_write_u32(bytes + GALLERY_AT_KEYPOINTS, gallery->n_keypoints);
    for (int array = 0; array < GALLERY_ENTRIES; array++)
        core_copy_bytes(bytes + gallery_array_offset(lengths, head_size, array),
                        gallery->arrays[array], gallery_array_size(lengths, 0, array));
    gallery_write_entries(gallery,
                          bytes + gallery_array_offset(lengths, head_size, GALLERY_ENTRIES));
    core_write_bytes(bytes + GALLERY_AT_BODY_CRC,
                     halfhash_core_crc32(bytes + head_size, index_start - head_size), 4);
    encode_write_head(&gallery_format, bytes, &gallery->model);
    return halfhash_index_save(gallery->writable, bytes + index_start, index_size, &index_size);
}
