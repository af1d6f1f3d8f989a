/* A libFuzzer target for the model reader, which then encodes with whatever it accepts.
 * HALFHASH_FUZZ_TARGET names the model, or else the index, the gallery or the extractor, each of
 * which has a header beside this file.
 *
 * It mends each input's size and checksum, which a mutation would otherwise never get past. */
#include "halfhash_keypoints.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Larger models are opened but not run, to keep the rate of inputs high. */
enum { MOST_MEMORY = 1 << 18, MOST_WORK = 1 << 16 };
static unsigned long n_encoded;

static void expect(int is_true) {
    if (!is_true)
        abort();
}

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
    free(memory), free(rows), free(codes);
}

#include "fuzz_extract.h"
#include "fuzz_index.h"

#include "fuzz_gallery.h"

static void report(void) {
    printf("%lu batches encoded\n", n_encoded);
    printf("%lu keypoints found, %lu calls refused\n", n_keypoints, n_refused);
    printf("%lu indexes searched, %lu changed\n", n_searched, n_changed);
    printf("%lu sightings, %lu galleries changed\n", n_sightings, n_galleries_changed);
}

/* libFuzzer's own limit is in wall time, which a busy machine uses up with less work done. */
static void stop_when_time_is_up(void) {
    const char *seconds = getenv("HALFHASH_FUZZ_SECONDS");
    if (seconds && (double)clock() / CLOCKS_PER_SEC > atof(seconds))
        report(), fflush(stdout), raise(SIGUSR1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static int is_started;
    static uint32_t best;
    const char *target = getenv("HALFHASH_FUZZ_TARGET");
    if (!is_started++)
        best = halfhash_cpu_features(), atexit(report);
    stop_when_time_is_up();

    halfhash_model model;
    halfhash_model_open(&model, data, size);
    if (size < 28)
        return 0;
    uint8_t *blob = memcpy(malloc(size), data, size);
    mend(blob, size);
    const uint32_t masks[4] = {0, best, best & HALFHASH_CPU_AVX2, best & ~HALFHASH_CPU_AVX512};
    if (strcmp(target, "index") == 0)
        fuzz_index(data, size, masks[data[size - 1] / 64]);
    else if (strcmp(target, "gallery") == 0)
        fuzz_gallery(data, size, masks[data[size - 1] / 64]);
    else if (strcmp(target, "extractor") == 0)
        fuzz_extract(data, size, masks[data[CPU] % 4]);
    else if (halfhash_model_open(&model, blob, size) == HALFHASH_OK)
        encode(&model, masks[data[18] % 4], data, size);
    free(blob);
    return 0;
}
