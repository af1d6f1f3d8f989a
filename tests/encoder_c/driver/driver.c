/* Runs the requests of tests/encoder_c/machines.py on the runtime. Words are little-endian. */
#include "../../../encoder_c/src/decode/decoder.h"
#include "halfhash_keypoints.h"
#include "platform.h"

enum { ENCODE = 1, KNN, WITHIN, MATCH, EXTRACT, DECODE, INDEX, GALLERY, HOMOGRAPHY, POSE };

static uint32_t offset;

static uint32_t get_word(void) {
    uint8_t b[4];
    if (platform_read(b, 4) < 4)
        return 0;
    return (uint32_t)b[0] | (uint32_t)b[1] << 8 | (uint32_t)b[2] << 16 | (uint32_t)b[3] << 24;
}

static uint8_t *get_bytes(int slot, size_t *size) {
    *size = get_word();
    uint8_t *bytes = platform_buffer(slot, *size, offset);
    platform_read(bytes, *size);
    return bytes;
}

static void put_word(uint32_t word) {
    const uint8_t b[4] = {(uint8_t)word, (uint8_t)(word >> 8), (uint8_t)(word >> 16),
                          (uint8_t)(word >> 24)};
    platform_write(b, 4);
}

static void put_bytes(const void *bytes, size_t size) {
    put_word((uint32_t)size);
    platform_write(bytes, size);
}

static void put_text(const char *text) {
    size_t length = 0;
    while (((const volatile char *)text)[length])
        length++;
    put_bytes(text, length);
}

static uint8_t *dirty_buffer(int slot, size_t size, uint32_t placement) {
    uint8_t *bytes = platform_buffer(slot, size, placement);
    for (size_t i = 0; i < size; i++)
        ((volatile uint8_t *)bytes)[i] = 0xFF;
    return bytes;
}

static void encode(uint32_t cpu) {
    const uint32_t type = get_word(), n_rows = get_word(), stride = get_word();
    size_t blob_size, rows_size, bad_row = 0;
    const void *blob = get_bytes(0, &blob_size);
    const void *rows = get_bytes(1, &rows_size);

    halfhash_model model;
    const halfhash_encoder *encoder = NULL;
    int status = halfhash_model_open(&model, blob, blob_size);
    const size_t size = halfhash_encoder_size(&model, cpu);
    const size_t codes_size = n_rows * halfhash_model_bytes(&model);
    uint8_t *codes = dirty_buffer(2, codes_size, offset);
    if (status == HALFHASH_OK)
        status = halfhash_encoder_init(&encoder, dirty_buffer(3, size, offset), size, &model, cpu);
    if (status == HALFHASH_OK)
        status = type == 0   ? halfhash_encode_u8(encoder, rows, n_rows, stride, codes)
                 : type == 1 ? halfhash_encode_i8(encoder, rows, n_rows, stride, codes)
                 : type == 2 ? halfhash_encode_i16(encoder, rows, n_rows, stride, codes)
                 : type == 3
                     ? halfhash_encode_f32(encoder, rows, n_rows, stride, codes)
                     : halfhash_encode_f32_checked(encoder, rows, n_rows, stride, codes, &bad_row);

    const uint64_t fingerprint = halfhash_model_fingerprint(&model);
    put_word((uint32_t)status);
    put_text(halfhash_encoder_kernel(encoder));
    put_word((uint32_t)fingerprint);
    put_word((uint32_t)(fingerprint >> 32));
    put_word((uint32_t)bad_row);
    put_word((uint32_t)size);
    put_bytes(codes, codes_size);
}

static void search(uint32_t request, uint32_t cpu) {
    const size_t n_bytes = get_word(), capacity = get_word();
    halfhash_rules rules;
    const uint32_t setting = rules.ratio_per_mille = get_word(); /* or k, or the radius */
    rules.max_distance = get_word();
    rules.mutual = (int)get_word();
    const size_t n_a = get_word(), n_b = get_word();
    size_t size, count = capacity;
    const uint8_t *a = get_bytes(0, &size), *b = get_bytes(1, &size);
    halfhash_hit *hits = (halfhash_hit *)(void *)dirty_buffer(2, capacity * sizeof *hits, AT_END);

    const int status =
        request == KNN ? halfhash_knn(a, n_a, b, n_b, n_bytes, setting, hits, cpu)
        : request == WITHIN
            ? halfhash_within(a, n_a, b, n_b, n_bytes, setting, hits, capacity, &count, cpu)
            : halfhash_match(a, n_a, b, n_b, n_bytes, &rules, hits, &count, cpu);
    put_word((uint32_t)status);
    put_text(halfhash_search_kernel(cpu));
    put_word((uint32_t)count);
    put_bytes(hits, status == HALFHASH_OK ? count * sizeof *hits : 0);
}

/* The bits of the pointers that a request wants to be NULL, in the order of Extract.POINTERS. */
enum { ENCODER, IMAGE, PIXELS, MASK, MASK_PIXELS, FOUND, KEYPOINTS, CODES, ROWS, MEMORY };
#define UNLESS_NULL(bit, pointer) (nulls >> (bit) & 1 ? NULL : (pointer))

static const uint8_t *get_image(int slot, halfhash_image *image) {
    size_t size;
    image->width = get_word(), image->height = get_word(), image->stride = get_word();
    image->format = (int)get_word();
    return get_bytes(slot, &size);
}

static void extract(uint32_t cpu) {
    const uint32_t nulls = get_word(), capacity = get_word(), shortfall = get_word();
    uint32_t noise = get_word();
    size_t blob_size;
    const void *blob = get_bytes(0, &blob_size);
    halfhash_image image, mask;
    const uint8_t *pixels = get_image(1, &image), *allowed = get_image(4, &mask);
    image.pixels = UNLESS_NULL(PIXELS, pixels), mask.pixels = UNLESS_NULL(MASK_PIXELS, allowed);

    halfhash_model model;
    const halfhash_encoder *encoder = NULL;
    halfhash_model_open(&model, blob, blob_size);
    const size_t room = halfhash_encoder_size(&model, cpu), n_bytes = halfhash_model_bytes(&model);
    halfhash_encoder_init(&encoder, dirty_buffer(3, room, offset), room, &model, cpu);

    const size_t size = halfhash_extract_size(image.width, image.height) - shortfall;
    uint8_t *memory = dirty_buffer(5, size, offset);
    for (size_t i = 0; noise && i < size; i++, noise = noise * 1664525 + 1013904223)
        memory[i] = (uint8_t)(noise >> 24);

    halfhash_keypoints found;
    void *keypoints = dirty_buffer(6, capacity * sizeof *found.keypoints, AT_END);
    found.capacity = capacity, found.count = 1; /* A refusal must set the count to 0. */
    found.keypoints = UNLESS_NULL(KEYPOINTS, (halfhash_keypoint *)keypoints);
    found.codes = UNLESS_NULL(CODES, dirty_buffer(2, capacity * n_bytes, offset));
    found.rows = UNLESS_NULL(ROWS, dirty_buffer(7, capacity * HALFHASH_ROW_BYTES, offset));

    const int status = halfhash_extract(UNLESS_NULL(ENCODER, encoder), UNLESS_NULL(IMAGE, &image),
                                        UNLESS_NULL(MASK, &mask), UNLESS_NULL(FOUND, &found),
                                        UNLESS_NULL(MEMORY, memory), size, cpu);
    const size_t count = nulls >> FOUND & 1 ? 0 : found.count;
    put_word((uint32_t)status);
    put_text(halfhash_encoder_kernel(encoder));
    put_bytes(keypoints, count * sizeof *found.keypoints);
    put_bytes(found.rows ? found.rows : keypoints, found.rows ? count * HALFHASH_ROW_BYTES : 0);
    put_bytes(found.codes ? found.codes : keypoints, found.codes ? count * n_bytes : 0);
}

/* Refines each row, and then takes each as a query against them all, last first. */
static void decode(uint32_t cpu) {
    const encode_type type = (encode_type)get_word();
    const bool cosine = get_word();
    const size_t n_rows = get_word();
    size_t blob_size, size;
    const void *blob = get_bytes(0, &blob_size);
    const uint8_t *rows = get_bytes(1, &size);
    halfhash_model model;
    halfhash_model_open(&model, blob, blob_size);
    put_word(halfhash_decode_is_present(&model));
    if (!halfhash_decode_is_present(&model))
        return;

    const decode_decoder *decoders[2];
    for (int refines = 0; refines < 2; refines++) {
        core_arena arena = {NULL, 0};
        halfhash_decode_prepare(&model, cosine, refines, cpu, &arena);
        arena.base = dirty_buffer(2 + refines, arena.used, AT_END), arena.used = 0;
        decoders[refines] = halfhash_decode_prepare(&model, cosine, refines, cpu, &arena);
    }
    const size_t n_bytes = halfhash_model_bytes(&model), stride = size / n_rows;
    void *work = dirty_buffer(4, halfhash_decode_work_size(&model), AT_END);
    uint8_t *codes = dirty_buffer(5, n_rows * n_bytes, offset);
    uint8_t *norms = dirty_buffer(6, n_rows * DECODE_NORM_BYTES, offset);
    uint8_t *own = dirty_buffer(7, n_bytes + DECODE_NORM_BYTES, offset);
    uint32_t order[40];
    float scores[40];
    for (size_t i = 0; i < n_rows; i++) {
        halfhash_decode_refine(decoders[1], rows + i * stride, type, codes + i * n_bytes,
                               norms + i * DECODE_NORM_BYTES, work);
        order[i] = (uint32_t)(n_rows - 1 - i);
    }
    put_bytes(codes, n_rows * n_bytes);
    put_bytes(norms, n_rows * DECODE_NORM_BYTES);
    for (size_t i = 0; i < n_rows; i++) {
        halfhash_decode_norms(decoders[0], codes + i * n_bytes, own + n_bytes);
        halfhash_decode_query(decoders[0], rows + i * stride, type, own, work);
        halfhash_decode_score(decoders[0], work, codes, norms, order, n_rows, scores);
        for (size_t k = 0; k < n_rows; k++)
            scores[k] = halfhash_decode_distance(decoders[0], work, scores[k]);
        put_bytes(own, n_bytes + DECODE_NORM_BYTES);
        put_bytes(scores, n_rows * sizeof *scores);
    }
}

#include "geometry_calls.h"
#include "index_calls.h"

#include "gallery_calls.h"

void drive(void) {
    const uint32_t features = halfhash_cpu_features();
    for (uint32_t request; (request = get_word()) != 0;) {
        const uint32_t allowed = get_word(), told_by_os = get_word();
        const uint32_t cpu = (features & allowed) | told_by_os;
        offset = get_word();
        if (request == ENCODE)
            encode(cpu);
        else if (request == DECODE)
            decode(cpu);
        else if (request == EXTRACT)
            extract(cpu);
        else if (request == INDEX)
            use_index(cpu);
        else if (request == GALLERY)
            use_gallery(cpu);
        else if (request == HOMOGRAPHY)
            find_homography();
        else if (request == POSE)
            find_pose();
        else
            search(request, cpu);
    }
}
