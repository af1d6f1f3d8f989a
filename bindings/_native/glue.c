#include "glue.h"

#include "../../encoder_c/hosted/halfhash_os.h"
#include "../../encoder_c/src/projection.h"

#include <string.h>

uint32_t probe_cpu_features(void) { return halfhash_os_cpu_features(); }

const probe_kernel *probe_kernels(void) {
#define ENTRY(name, needs) {#name, needs},
    static const probe_kernel kernels[] = {{"scalar", 0}, INSTRUCTION_SETS(ENTRY){NULL, 0}};
    return kernels;
}

float probe_magnitude(int type, const void *rows, size_t n_rows, size_t stride, size_t n_features) {
    float largest = 0;
    for (size_t i = 0; i < n_rows; i += n_rows / 8 + 1)
        for (size_t j = 0; j < n_features; j++) {
            const float x = value_at((const uint8_t *)rows + i * stride, (value_type)type, j);
            const float magnitude = x > -x ? x : -x;
            largest = magnitude > largest ? magnitude : largest;
        }
    return largest;
}

/* Four independent accumulators, from the first cache line boundary, keep the load units busy. */
#define DEFINE_READ(name, word, target)                                                            \
    target static uint64_t name(const uint8_t *bytes, size_t size) {                               \
        word seen[4], next;                                                                        \
        memset(seen, 0, sizeof seen);                                                              \
        for (size_t at = (0 - (uintptr_t)bytes) % 64; at + sizeof seen <= size; at += sizeof seen) \
            for (size_t i = 0; i < 4; i++) {                                                       \
                memcpy(&next, bytes + at + i * sizeof next, sizeof next);                          \
                seen[i] |= next;                                                                   \
            }                                                                                      \
        next = seen[0] | seen[1] | seen[2] | seen[3];                                              \
        uint64_t parts[sizeof next / 8], result = 0;                                               \
        memcpy(parts, &next, sizeof next);                                                         \
        for (size_t i = 0; i < sizeof next / 8; i++)                                               \
            result |= parts[i];                                                                    \
        return result;                                                                             \
    }

DEFINE_READ(read_words, uint64_t, )

#if defined(__GNUC__) && defined(__x86_64__)
typedef uint64_t u64x4 __attribute__((vector_size(32)));
typedef uint64_t u64x8 __attribute__((vector_size(64)));
DEFINE_READ(read_avx2, u64x4, __attribute__((target("avx2"))))
DEFINE_READ(read_avx512, u64x8, __attribute__((target("avx512f"))))
#else
#define read_avx2 read_words
#define read_avx512 read_words
#endif

uint64_t probe_read(const uint8_t *bytes, size_t size, uint32_t cpu) {
    if (cpu & HALFHASH_CPU_AVX512)
        return read_avx512(bytes, size);
    return cpu & HALFHASH_CPU_AVX2 ? read_avx2(bytes, size) : read_words(bytes, size);
}

int probe_encode(const halfhash_encoder *encoder, int type, const void *rows, size_t n_rows,
                 size_t stride, uint8_t *codes) {
    switch (type) {
    case TYPE_U8:
        return halfhash_encode_u8(encoder, rows, n_rows, stride, codes);
    case TYPE_I8:
        return halfhash_encode_i8(encoder, rows, n_rows, stride, codes);
    case TYPE_I16:
        return halfhash_encode_i16(encoder, rows, n_rows, stride, codes);
    default:
        return halfhash_encode_f32_checked(encoder, rows, n_rows, stride, codes, NULL);
    }
}

int probe_encode_singly(const halfhash_encoder *encoder, int type, const void *rows, size_t n_rows,
                        size_t stride, uint8_t *codes, size_t n_bytes) {
    int status = HALFHASH_OK;
    for (size_t i = 0; i < n_rows && status == HALFHASH_OK; i++) {
        const void *row = (const uint8_t *)rows + i * stride;
        uint8_t *code = codes + i * n_bytes;
        status = type == TYPE_F32 ? halfhash_encode_f32(encoder, row, 1, 0, code)
                                  : probe_encode(encoder, type, row, 1, 0, code);
    }
    return status;
}
