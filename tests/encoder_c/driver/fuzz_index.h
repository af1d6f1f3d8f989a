/* The fuzzer's part for index files: it makes every call on whatever the reader accepts. The
 * input's last bytes choose the arguments, and the input also serves as queries and rows. */
#include "halfhash_index.h"

#include <math.h>

enum { AT_HEAD_SIZE = 8, AT_BODY_CRC = 52, N_ROWS = 3, MOST_INDEX = 1 << 21 };
static unsigned long n_searched, n_changed;

static void search_index(const halfhash_index *index, const halfhash_rows *rows,
                         const uint8_t *choices) {
    static const float efforts[4] = {0.01f, 0, 3, INFINITY};
    const int64_t allowed[4] = {choices[0], choices[1], -2, INT64_MAX};
    const halfhash_search search = {1 + choices[2] % 20, efforts[choices[3] % 4],
                                    choices[3] & 4 ? allowed : NULL, choices[3] & 4 ? 4 : 0};
    const size_t size = halfhash_index_search_size(index, &search), count = N_ROWS * search.k;
    void *memory = malloc(size), *ids = malloc(8 * count), *distances = malloc(4 * count);
    const int status = halfhash_index_search(index, rows, &search, ids, distances, memory, size);
    expect(status == HALFHASH_OK || status == HALFHASH_ERROR_NOT_FINITE);
    n_searched += status == HALFHASH_OK;
    free(memory), free(ids), free(distances);
}

/* Tables must find as many codes as the scan does, whatever the file holds. */
static void look_up(const halfhash_index *index, const uint8_t *codes, const uint8_t *choices) {
    const size_t size = halfhash_index_tables_size(index, choices[4] % 8), room = choices[5] % 64;
    size_t offsets[2][N_ROWS + 1];
    void *memory = malloc(size), *ids = malloc(8 * room), *distances = malloc(4 * room);
    const halfhash_tables *tables[2] = {NULL, NULL};
    expect(!halfhash_index_tables(&tables[1], memory, size, index, choices[4] % 8));
    for (int i = 0; i < 2; i++) {
        const halfhash_found found = {room, offsets[i], ids, distances};
        const int status =
            halfhash_index_within(index, tables[i], codes, N_ROWS, choices[4] / 32, &found);
        expect(status == (offsets[i][N_ROWS] > room ? HALFHASH_ERROR_CAPACITY : HALFHASH_OK));
    }
    expect(offsets[0][N_ROWS] == offsets[1][N_ROWS]);
    free(memory), free(ids), free(distances);
}

/* Whatever an index came from, the file that it saves must be sound. */
static void save_and_check(halfhash_index *index, uint32_t cpu) {
    size_t file_size;
    halfhash_index_save(index, NULL, 0, &file_size);
    void *file = malloc(file_size);
    expect(!halfhash_index_save(index, file, file_size, &file_size));
    const size_t size = halfhash_index_open_size(file, file_size, cpu);
    void *memory = malloc(size);
    const halfhash_index *saved;
    expect(!halfhash_index_open(&saved, memory, size, file, file_size, cpu));
    expect(!halfhash_index_check(saved));
    expect(halfhash_index_count(saved) == halfhash_index_count(index));
    free(file), free(memory);
}

static void change_copy(const halfhash_index *index, const halfhash_rows *rows, uint32_t cpu,
                        const uint8_t *choices) {
    const size_t capacity = halfhash_index_count(index) + choices[6] % 8;
    const size_t size = halfhash_index_copy_size(index, capacity);
    if (size > MOST_INDEX)
        return;
    void *memory = malloc(size);
    halfhash_index *copy;
    const int status = halfhash_index_copy(&copy, memory, size, index, capacity);
    expect(status == halfhash_index_check(index));
    if (status == HALFHASH_OK) {
        const int64_t ids[N_ROWS] = {choices[0], choices[1], -choices[2]};
        halfhash_index_add(copy, rows, choices[6] & 8 ? ids : NULL);
        expect(!halfhash_index_remove(copy, ids, choices[6] / 64));
        if (choices[6] & 16)
            halfhash_index_merge(copy, index);
        search_index(copy, rows, choices);
        save_and_check(copy, cpu);
        n_changed++;
    }
    free(memory);
}

static void use_index(const halfhash_index *index, uint32_t cpu, const uint8_t *data, size_t size) {
    const uint8_t *choices = data + size - 8;
    halfhash_index_settings settings;
    expect(!halfhash_index_get_settings(index, &settings));
    const int type = settings.model ? choices[7] % 5 : HALFHASH_TYPE_CODE;
    const size_t n_features = settings.model ? halfhash_model_features(settings.model) : 0;
    const size_t row_sizes[5] = {n_features, n_features, 2 * n_features, 4 * n_features,
                                 settings.n_bytes};
    uint8_t *values = repeated(data + size / 2, size / 2, N_ROWS * row_sizes[type]);
    uint8_t *codes = repeated(data + size / 2, size / 2, N_ROWS * settings.n_bytes);
    const halfhash_rows rows = {values, N_ROWS, 0, type};
    search_index(index, &rows, choices);
    look_up(index, codes, choices);
    change_copy(index, &rows, cpu, choices);
    free(values), free(codes);
}

static size_t word_at(const uint8_t *p) {
    return p[0] | (size_t)p[1] << 8 | (size_t)p[2] << 16 | (size_t)p[3] << 24;
}

/* An index's or a gallery's model, body and head each have a checksum. The body's ends the header,
 * and the body ends at `end`. */
static void mend_head(uint8_t *file, size_t at_body_crc, size_t end) {
    const size_t at_model = at_body_crc + 12,
                 head_size = end < 12 ? 0 : word_at(file + AT_HEAD_SIZE);
    if (head_size < at_body_crc + 8 || head_size > end)
        return;
    if (head_size >= at_model + 32)
        mend(file + at_model, head_size - at_model - 4);
    put_u32(file + at_body_crc, crc32(file + head_size, end - head_size));
    mend(file, head_size);
}

/* The file is all but the 8 choices. */
static void fuzz_index(const uint8_t *data, size_t size, uint32_t cpu) {
    const size_t file_size = size - 8;
    uint8_t *file = memcpy(malloc(file_size), data, file_size);
    mend_head(file, AT_BODY_CRC, file_size);
    const size_t room = halfhash_index_open_size(file, file_size, cpu);
    void *memory = room <= MOST_MEMORY ? malloc(room) : NULL;
    const halfhash_index *index;
    if (halfhash_index_open(&index, memory, room, file, file_size, cpu) == HALFHASH_OK)
        use_index(index, cpu, data, size);
    free(memory), free(file);
}
