/* A libFuzzer target for the model reader, which then encodes with whatever it accepts.
 * A model of the pixel front end also extracts, with arguments and pixels from the same bytes.
 * An input with an index's magic goes to fuzz_index.h, and a gallery's to fuzz_gallery.h.
 *
 * It mends each input's size and checksum, which a mutation would otherwise never get past. */
#include "halfhash_keypoints.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Larger models are opened but not run, to keep the rate of inputs high. */
enum { MOST_MEMORY = 1 << 18, MOST_WORK = 1 << 16 };
static unsigned long n_encoded, n_keypoints;

static void put_u32(uint8_t *p, uint32_t value) {
    for (int i = 0; i < 4; i++)
        p[i] = (uint8_t)(value >> 8 * i);
}

__attribute__((no_sanitize("coverage", "address", "undefined"))) static uint32_t
crc32(const uint8_t *bytes, size_t size) {
    uint32_t crc = 0xFFFFFFFF;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return ~crc;
}

static void mend(uint8_t *blob, size_t size) {
    put_u32(blob + 8, (uint32_t)size);
    put_u32(blob + size - 4, crc32(blob, size - 4));
}

static uint8_t *repeated(const uint8_t *data, size_t size, size_t length) {
    uint8_t *bytes = malloc(length);
    for (size_t at = 0; at < length; at += size)
        memcpy(bytes + at, data, size < length - at ? size : length - at);
    return bytes;
}

/* The rest of the fingerprint chooses the arguments. The last format and stride are wrong. */
static void extract(const halfhash_encoder *encoder, size_t n_bytes, uint32_t cpu,
                    const uint8_t *data, size_t size) {
    static const size_t pixel_bytes[9] = {1, 3, 3, 4, 4, 2, 2, 2, 1};
    const size_t width = 33 + data[19] % 40, height = 33 + data[20] % 24, capacity = data[21] % 9;
    const int format = data[22] % 9;
    const size_t row = width * pixel_bytes[format], stride = row + 6 - data[23] % 8;
    const size_t room = halfhash_extract_size(width, height);
    uint8_t *pixels = repeated(data, size, (height - 1) * stride + row);
    uint8_t *allowed = repeated(data, size, width * height), *memory = repeated(data, size, room);
    const halfhash_image image = {pixels, width, height, stride, format};
    const halfhash_image mask = {allowed, width, height, 0, HALFHASH_FORMAT_GREY};
    halfhash_keypoints found = {capacity, malloc(capacity * sizeof(halfhash_keypoint)),
                                malloc(capacity * n_bytes), NULL, 0};
    const int status =
        halfhash_extract(encoder, &image, data[23] & 8 ? &mask : NULL, &found, memory, room, cpu);
    if ((status == HALFHASH_ERROR_ARGUMENT) != (format == 8 || stride < row))
        abort();
    n_keypoints += found.count;
    free(pixels), free(allowed), free(memory), free(found.keypoints), free(found.codes);
}

static void encode(const halfhash_model *model, uint32_t cpu, const uint8_t *data, size_t size) {
    const size_t room = halfhash_encoder_size(model, cpu);
    /* The fingerprint, which the reader does not check, chooses the type and the batch. */
    const size_t type = data[16] % 4, width = type == 3 ? 4 : type == 2 ? 2 : 1;
    const size_t n_rows = 1 + data[17] % 70, n_bytes = halfhash_model_bytes(model);
    const size_t rows_size = n_rows * halfhash_model_features(model) * width;
    if (room > MOST_MEMORY || rows_size > MOST_WORK || n_rows * size > MOST_WORK)
        return;

    void *memory = malloc(room), *rows = repeated(data, size, rows_size);
    uint8_t *codes = malloc(n_rows * n_bytes);
    const halfhash_encoder *encoder;
    if (halfhash_encoder_init(&encoder, memory, room, model, cpu) ||
        (type == 0   ? halfhash_encode_u8(encoder, rows, n_rows, 0, codes)
         : type == 1 ? halfhash_encode_i8(encoder, rows, n_rows, 0, codes)
         : type == 2 ? halfhash_encode_i16(encoder, rows, n_rows, 0, codes)
                     : halfhash_encode_f32(encoder, rows, n_rows, 0, codes)))
        abort();
    for (size_t row = 1; row <= n_rows; row++)
        if (codes[row * n_bytes - 1] >> ((halfhash_model_bits(model) - 1) % 8 + 1))
            abort(); /* Padding must be zero. */
    n_encoded++;
    if (halfhash_model_features(model) == HALFHASH_ROW_BYTES)
        extract(encoder, n_bytes, cpu, data, size);
    free(memory), free(rows), free(codes);
}

#include "fuzz_index.h"

#include "fuzz_gallery.h"

static void report(void) {
    printf("%lu batches encoded, %lu keypoints found\n", n_encoded, n_keypoints);
    printf("%lu indexes searched, %lu changed\n", n_searched, n_changed);
    printf("%lu sightings, %lu galleries changed\n", n_sightings, n_galleries_changed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static int is_started;
    static uint32_t best;
    if (!is_started++)
        best = halfhash_cpu_features(), atexit(report);

    halfhash_model model;
    halfhash_model_open(&model, data, size);
    if (size < 28)
        return 0;
    uint8_t *blob = memcpy(malloc(size), data, size);
    mend(blob, size);
    const uint32_t masks[4] = {0, best, best & HALFHASH_CPU_AVX2, best & ~HALFHASH_CPU_AVX512};
    if (data[3] == 'I')
        fuzz_index(data, size, masks[data[size - 1] / 64]);
    else if (data[3] == 'G')
        fuzz_gallery(data, size, masks[data[size - 1] / 64]);
    else if (halfhash_model_open(&model, blob, size) == HALFHASH_OK)
        encode(&model, masks[data[18] % 4], data, size);
    free(blob);
    return 0;
}
