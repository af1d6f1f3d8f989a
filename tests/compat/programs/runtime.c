/* A user's program, written against release 1's runtime. Its argument is a 128-bit SIFT model. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "halfhash.h"

enum { ROWS = 6, FEATURES = 128, BYTES = 16 };

static uint8_t blob[1 << 16], u8[ROWS * FEATURES], codes[ROWS * BYTES], known[ROWS * BYTES];
static int8_t i8[ROWS * FEATURES];
static int16_t i16[ROWS * FEATURES];
static float f32[ROWS * FEATURES];
static halfhash_hit hits[ROWS * ROWS];

static void print_codes(const char *call, int status, const uint8_t *bytes, size_t n_rows) {
    printf("%s %d ", call, status);
    for (size_t i = 0; i < n_rows * BYTES; i++)
        printf("%02x", bytes[i]);
    printf("\n");
}

static void print_hits(const char *call, int status, size_t count) {
    printf("%s %d", call, status);
    for (size_t i = 0; i < count; i++)
        printf(" %d:%d:%d", (int)hits[i].query, (int)hits[i].index, (int)hits[i].distance);
    printf("\n");
}

static void encode(const halfhash_model *model, uint32_t cpu) {
    const size_t size = halfhash_encoder_size(model, cpu);
    void *memory = malloc(size);
    const halfhash_encoder *encoder;
    size_t bad_row = 0;
    printf("no room %d\n", halfhash_encoder_init(&encoder, memory, 1, model, cpu));
    printf("init %d\n", halfhash_encoder_init(&encoder, memory, size, model, cpu));
    if (!cpu)
        printf("%s %s\n", halfhash_encoder_kernel(encoder), halfhash_search_kernel(cpu));
    print_codes("u8", halfhash_encode_u8(encoder, u8, ROWS, 0, known), known, ROWS);
    print_codes("stride", halfhash_encode_u8(encoder, u8, 3, 2 * FEATURES, codes), codes, 3);
    print_codes("i8", halfhash_encode_i8(encoder, i8, ROWS, 0, codes), codes, ROWS);
    print_codes("i16", halfhash_encode_i16(encoder, i16, ROWS, 0, codes), codes, ROWS);
    print_codes("f32", halfhash_encode_f32(encoder, f32, ROWS, 0, codes), codes, ROWS);
    const int status = halfhash_encode_f32_checked(encoder, f32, ROWS, 0, codes, &bad_row);
    printf("checked %d %zu\n", status, bad_row);
    free(memory);
}

static void search(uint32_t cpu) {
    const halfhash_rules rules = {0, 16, 0};
    size_t count = 0;
    print_hits("knn", halfhash_knn(codes, ROWS, known, ROWS, BYTES, 2, hits, cpu), 2 * ROWS);
    int status = halfhash_within(codes, ROWS, known, ROWS, BYTES, 58, NULL, 0, &count, cpu);
    printf("count %d %zu\n", status, count);
    status = halfhash_within(codes, ROWS, known, ROWS, BYTES, 58, hits, count, &count, cpu);
    print_hits("within", status, count);
    status = halfhash_match(codes, ROWS, known, ROWS, BYTES, NULL, hits, &count, cpu);
    print_hits("match", status, count);
    status = halfhash_match(codes, ROWS, known, ROWS, BYTES, &rules, hits, &count, cpu);
    print_hits("rules", status, count);
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return 1;
    const size_t size = fread(blob, 1, sizeof blob, file);
    fclose(file);
    for (int i = 0; i < ROWS * FEATURES; i++) {
        u8[i] = (uint8_t)(i * i * i % 251);
        i8[i] = (int8_t)(125 - u8[i]);
        i16[i] = (int16_t)(i * i % 2003 - 1000);
        f32[i] = (float)(u8[i] + i * i % 97) / 4;
    }
    f32[4 * FEATURES + 7] = NAN;

    halfhash_model model;
    printf("cut %d\n", halfhash_model_open(&model, blob, size / 2));
    printf("not a model %d\n", halfhash_model_open(&model, u8, sizeof u8));
    printf("has a message %d\n", halfhash_strerror(HALFHASH_ERROR_MAGIC)[0] != 0);
    if (halfhash_model_open(&model, blob, size) != HALFHASH_OK)
        return 1;
    printf("model %zu %zu %zu %llx\n", halfhash_model_features(&model), halfhash_model_bits(&model),
           halfhash_model_bytes(&model), (unsigned long long)halfhash_model_fingerprint(&model));
    encode(&model, 0);
    search(0);
    encode(&model, halfhash_cpu_features());
    search(halfhash_cpu_features());
    return 0;
}
