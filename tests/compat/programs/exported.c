/* A user's program, written against release 1's exports: a C package named sift, and a stand-alone
 * header named tiny. */
#include <stdio.h>

#include "sift.h"
#include "tiny.h"

enum { ROWS = 4, VALUES = ROWS * SIFT_FEATURES };

static uint8_t memory[SIFT_MEMORY_SIZE], u8[VALUES];
static int8_t i8[VALUES];
static int16_t i16[VALUES];
static float f32[VALUES];

static void print_bytes(const char *call, const uint8_t *bytes, size_t size) {
    printf("%s ", call);
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
    printf("\n");
}

static void print_hits(const char *call, const sift_hit *hits, size_t count) {
    printf("%s", call);
    for (size_t i = 0; i < count; i++)
        printf(" %d:%d:%d", (int)hits[i].query, (int)hits[i].index, (int)hits[i].distance);
    printf("\n");
}

static int use_package(void) {
    const sift_encoder *encoder = sift_init(memory, sizeof memory);
    const uint32_t cpu = sift_cpu_features();
    const sift_rules rules = {900, UINT32_MAX, 1};
    uint8_t known[ROWS * SIFT_BYTES], codes[ROWS * SIFT_BYTES];
    sift_hit hits[ROWS * ROWS];
    sift_model model;
    size_t count = 0;
    if (!encoder || sift_model_open(&model, sift_blob, SIFT_BLOB_SIZE) != SIFT_OK)
        return 1;
    printf("sift %d %d %d %llx\n", SIFT_FEATURES, SIFT_BITS, SIFT_BYTES, SIFT_FINGERPRINT);
    printf("blob %zu %zu %zu %llx\n", sift_model_features(&model), sift_model_bits(&model),
           sift_model_bytes(&model), (unsigned long long)sift_model_fingerprint(&model));
    printf("constants %d %d\n", SIFT_ERROR_CAPACITY, SIFT_CPU_NEON);
    printf("memory %d %d\n", sift_encoder_size(&model, cpu) <= sizeof memory, !sift_init(codes, 1));
    printf("names %s %d %d\n", sift_search_kernel(0), sift_encoder_kernel(encoder)[0] != 0,
           sift_strerror(SIFT_ERROR_CORRUPT)[0] != 0);

    int failed = sift_encode_u8(encoder, u8, ROWS, 0, known);
    print_bytes("u8", known, sizeof known);
    failed |= sift_encode_i8(encoder, i8, ROWS, 0, codes);
    print_bytes("i8", codes, sizeof codes);
    failed |= sift_encode_i16(encoder, i16, ROWS, 0, codes);
    print_bytes("i16", codes, sizeof codes);
    failed |= sift_encode_f32(encoder, f32, ROWS, 0, codes);
    print_bytes("f32", codes, sizeof codes);
    failed |= sift_encode_f32_checked(encoder, f32, ROWS, 0, codes, NULL);
    print_bytes("checked", codes, sizeof codes);

    failed |= sift_knn(codes, ROWS, known, ROWS, SIFT_BYTES, 2, hits, cpu);
    print_hits("knn", hits, 2 * ROWS);
    failed |= sift_within(codes, ROWS, known, ROWS, SIFT_BYTES, 58, hits, ROWS * ROWS, &count, cpu);
    print_hits("within", hits, count);
    failed |= sift_match(codes, ROWS, known, ROWS, SIFT_BYTES, &rules, hits, &count, cpu);
    print_hits("match", hits, count);
    return failed;
}

static void use_header(void) {
    uint8_t codes[4][TINY_BYTES];
    printf("tiny %d %d %d %llx\n", TINY_FEATURES, TINY_BITS, TINY_BYTES, TINY_FINGERPRINT);
    tiny_encode_u8(u8, codes[0]);
    tiny_encode_i8(i8, codes[1]);
    tiny_encode_i16(i16, codes[2]);
    tiny_encode_f32(f32, codes[3]);
    for (int i = 0; i < 4; i++)
        print_bytes("code", codes[i], TINY_BYTES);
    printf("distance %d\n", tiny_distance(codes[0], codes[3]));
}

int main(void) {
    for (int i = 0; i < VALUES; i++) {
        u8[i] = (uint8_t)(i * i * i % 251);
        i8[i] = (int8_t)(125 - u8[i]);
        i16[i] = (int16_t)(i * i % 2003 - 1000);
        f32[i] = (float)(u8[i] + i * i % 97) / 4;
    }
    use_header();
    return use_package() != 0;
}
