/* The fuzzer's part for gallery files: it makes every call on whatever the reader accepts. The
 * input's last 8 bytes choose the arguments. The frame is a file, and the first inputs show it. */
#include "halfhash_gallery.h"

enum { AT_LENGTHS = 12, AT_GALLERY_CRC = 28, FRAME_SIDE = 96 };
static unsigned long n_sightings, n_galleries_changed;

static halfhash_image frame_of(size_t height) {
    static uint8_t pixels[FRAME_SIDE * FRAME_SIDE];
    static FILE *file;
    if (!file)
        expect((file = fopen("frame", "rb")) && fread(pixels, sizeof pixels, 1, file));
    const halfhash_image frame = {pixels, FRAME_SIDE, height, 0, HALFHASH_FORMAT_GREY};
    return frame;
}

static void find_pictures(const halfhash_gallery *gallery, size_t capacity) {
    const halfhash_image frame = frame_of(FRAME_SIDE);
    size_t size = halfhash_gallery_work_size(gallery, frame.width, frame.height), count;
    void *memory = malloc(size);
    halfhash_sighting *seen = malloc(capacity * sizeof *seen);
    expect(!halfhash_gallery_find(gallery, &frame, seen, capacity, &count, memory, size));
    for (size_t at = 0; at < count; at++, n_sightings++) {
        expect(!seen[at].picture.name[seen[at].picture.name_size]);
        for (size_t corner = 0; corner < 4; corner++)
            expect(isfinite(seen[at].corners[corner].x + seen[at].corners[corner].y));
    }
    free(memory), free(seen);
}

/* Whatever a gallery came from, the file that it saves must be sound. */
static void save_gallery(halfhash_gallery *gallery, uint32_t cpu) {
    size_t file_size;
    halfhash_gallery_save(gallery, NULL, 0, &file_size);
    void *file = malloc(file_size);
    expect(!halfhash_gallery_save(gallery, file, file_size, &file_size));
    const size_t size = halfhash_gallery_open_size(file, file_size, cpu);
    void *memory = malloc(size);
    const halfhash_gallery *saved;
    expect(!halfhash_gallery_open(&saved, memory, size, file, file_size, cpu));
    expect(!halfhash_gallery_check(saved));
    expect(halfhash_gallery_count(saved) == halfhash_gallery_count(gallery));
    free(file), free(memory);
}

/* One of the gallery's own names, or a new one. */
static halfhash_picture choose_picture(const halfhash_gallery *gallery, size_t choice) {
    const size_t count = halfhash_gallery_count(gallery);
    halfhash_picture *pictures = malloc(count * sizeof *pictures), chosen = {"new", 3, 0, 0, 0};
    expect(!halfhash_gallery_pictures(gallery, pictures));
    for (size_t at = 0; at < count; at++)
        expect(!pictures[at].name[pictures[at].name_size]);
    chosen = choice < count ? pictures[choice] : chosen;
    free(pictures);
    return chosen;
}

static void change_gallery(halfhash_gallery *gallery, const halfhash_gallery *original,
                           const uint8_t *choices) {
    const halfhash_image image = frame_of(1 + choices[2] % FRAME_SIDE);
    const size_t size = halfhash_gallery_work_size(gallery, image.width, image.height);
    void *memory = malloc(size);
    halfhash_added added;
    halfhash_picture picture = choose_picture(gallery, choices[3] % 4);
    int status = halfhash_gallery_add(gallery, picture.name, picture.name_size, &image,
                                      choices[4] & 1 ? &added : NULL, memory, size);
    expect(status == HALFHASH_OK || status == HALFHASH_ERROR_CAPACITY);
    picture = choose_picture(gallery, choices[5] % 4);
    expect(!halfhash_gallery_remove(gallery, picture.name, picture.name_size));
    status = choices[4] & 2 ? halfhash_gallery_merge(gallery, original) : HALFHASH_OK;
    expect(status == HALFHASH_OK || status == HALFHASH_ERROR_CAPACITY);
    if (choices[4] & 4)
        find_pictures(gallery, 1);
    free(memory);
}

static void use_gallery(const halfhash_gallery *gallery, uint32_t cpu, const uint8_t *choices) {
    const size_t more = choices[0] % 3, more_bytes = choices[1] % 8;
    const size_t size = halfhash_gallery_copy_size(gallery, more, more_bytes);
    choose_picture(gallery, 0);
    find_pictures(gallery, choices[6] % 4);
    if (size > MOST_INDEX)
        return;
    void *memory = malloc(size);
    halfhash_gallery *copy;
    const int status = halfhash_gallery_copy(&copy, memory, size, gallery, more, more_bytes);
    expect(status == halfhash_gallery_check(gallery));
    if (status == HALFHASH_OK) {
        change_gallery(copy, gallery, choices);
        save_gallery(copy, cpu);
        n_galleries_changed++;
    }
    free(memory);
}

static void fuzz_gallery(const uint8_t *data, size_t size, uint32_t cpu) {
    const size_t file_size = size - 8, n_entries = word_at(data + AT_LENGTHS + 8);
    const size_t body_end = word_at(data + AT_HEAD_SIZE) + 20 * word_at(data + AT_LENGTHS) +
                            word_at(data + AT_LENGTHS + 4) + (n_entries < 256 ? 1 : 2) * n_entries;
    const size_t index_start = (body_end + 63) / 64 * 64;
    uint8_t *file = memcpy(malloc(file_size), data, file_size);
    if (index_start <= file_size) {
        mend_head(file, AT_GALLERY_CRC, index_start);
        mend_head(file + index_start, AT_BODY_CRC, file_size - index_start);
    }
    const size_t room = halfhash_gallery_open_size(file, file_size, cpu);
    void *memory = room <= MOST_MEMORY ? malloc(room) : NULL;
    const halfhash_gallery *gallery;
    if (halfhash_gallery_open(&gallery, memory, room, file, file_size, cpu) == HALFHASH_OK)
        use_gallery(gallery, cpu, data + file_size);
    free(memory), free(file);
}
