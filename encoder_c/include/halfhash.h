/* halfhash: feature vectors in, short binary codes out, with the same bits on every device.
 *
 * The runtime allocates nothing and has no global state. The caller owns all memory. Models, rows,
 * codes and working memory may have any alignment. Structures, such as hits, and counts need their
 * type's. A call that refuses its arguments sets its *count to 0.
 *
 * Bit k of a code is bit k % 8 of byte k / 8; padding is zero. */
#ifndef HALFHASH_H
#define HALFHASH_H

#include <stddef.h>
#include <stdint.h>

#define HALFHASH_VERSION_MAJOR 0
#define HALFHASH_VERSION_MINOR 2
#define HALFHASH_VERSION_PATCH 0

/* Marks the public calls. Define HALFHASH_SHARED to build or use a shared library, and
 * HALFHASH_EXPORTS too while building it. */
#ifndef HALFHASH_API
#if !defined(HALFHASH_SHARED)
#define HALFHASH_API
#elif !defined(_WIN32)
#define HALFHASH_API __attribute__((visibility("default")))
#elif defined(HALFHASH_EXPORTS)
#define HALFHASH_API __declspec(dllexport)
#else
#define HALFHASH_API __declspec(dllimport)
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A call that can fail returns one of these. The numbers never change. */
enum halfhash_status {
    HALFHASH_OK = 0,
    HALFHASH_ERROR_ARGUMENT = -1,
    HALFHASH_ERROR_MAGIC = -2,
    HALFHASH_ERROR_VERSION = -3,
    HALFHASH_ERROR_TRUNCATED = -4,
    HALFHASH_ERROR_CHECKSUM = -5,
    HALFHASH_ERROR_CORRUPT = -6,
    HALFHASH_ERROR_UNSUPPORTED = -7,
    HALFHASH_ERROR_CAPACITY = -8,
    HALFHASH_ERROR_NOT_FINITE = -9,
    HALFHASH_ERROR_FRONT_END = -10
};

HALFHASH_API const char *halfhash_strerror(int status);

/* Kernels are chosen from a mask of these. A mask of 0 gives the portable ones. */
enum halfhash_cpu {
    HALFHASH_CPU_AVX2 = 0x01,   /* with FMA and POPCNT */
    HALFHASH_CPU_AVX512 = 0x02, /* F, BW, DQ and VL */
    HALFHASH_CPU_AVX512_VBMI = 0x04,
    HALFHASH_CPU_AVX512_VNNI = 0x08,
    HALFHASH_CPU_AVX512_VPOPCNTDQ = 0x10,
    HALFHASH_CPU_AVX_VNNI = 0x20,
    HALFHASH_CPU_NEON = 0x100,
    HALFHASH_CPU_NEON_DOT = 0x200, /* Unless compiled in, only the OS can tell. */
    HALFHASH_CPU_HELIUM = 0x400,
    HALFHASH_CPU_WASM_SIMD = 0x800
};

/* What this CPU and its OS allow. On x86 it takes microseconds, so keep the result. */
HALFHASH_API uint32_t halfhash_cpu_features(void);

/* A checked view of a blob, which must outlive it. The fields are private. */
typedef struct halfhash_model {
    const uint8_t *header;
    const uint8_t *order;
    const uint8_t *kinds[4];
} halfhash_model;

/* Checks the whole blob, and uses it in place. Bytes after the blob's end are ignored. */
HALFHASH_API int halfhash_model_open(halfhash_model *model, const void *blob, size_t size);

HALFHASH_API size_t halfhash_model_features(const halfhash_model *model);
HALFHASH_API size_t halfhash_model_bits(const halfhash_model *model);
HALFHASH_API size_t halfhash_model_bytes(const halfhash_model *model);

/* Equal fingerprints mean codes that can be compared. Store it beside your codes. */
HALFHASH_API uint64_t halfhash_model_fingerprint(const halfhash_model *model);

/* A model prepared for one CPU. It is read-only, so threads can share it. */
typedef struct halfhash_encoder halfhash_encoder;

/* The bytes of memory that halfhash_encoder_init needs for this model and mask. */
HALFHASH_API size_t halfhash_encoder_size(const halfhash_model *model, uint32_t cpu);

/* Prepares *encoder inside `memory`. That memory and the blob must stay where they are while the
 * encoder is in use; `model` itself need not. There is nothing to free. */
HALFHASH_API int halfhash_encoder_init(const halfhash_encoder **encoder, void *memory, size_t size,
                                       const halfhash_model *model, uint32_t cpu);

/* The instruction set in use: "scalar", "avx2", "avx512", "neon", "helium" or "wasm-simd". */
HALFHASH_API const char *halfhash_encoder_kernel(const halfhash_encoder *encoder);

/* Writes n_rows codes of halfhash_model_bytes() each, one after another. `stride` is the bytes
 * from one row to the next, or 0 for rows with no gap. `codes` must not overlap `rows`. */
HALFHASH_API int halfhash_encode_u8(const halfhash_encoder *encoder, const uint8_t *rows,
                                    size_t n_rows, size_t stride, uint8_t *codes);
HALFHASH_API int halfhash_encode_i8(const halfhash_encoder *encoder, const int8_t *rows,
                                    size_t n_rows, size_t stride, uint8_t *codes);
HALFHASH_API int halfhash_encode_i16(const halfhash_encoder *encoder, const int16_t *rows,
                                     size_t n_rows, size_t stride, uint8_t *codes);

/* A test on NaN gives 0. */
HALFHASH_API int halfhash_encode_f32(const halfhash_encoder *encoder, const float *rows,
                                     size_t n_rows, size_t stride, uint8_t *codes);

/* The same, with a check for NaN and infinity in the same pass. It writes every code, and then
 * returns HALFHASH_ERROR_NOT_FINITE with the first such row in *bad_row, which may be NULL. */
HALFHASH_API int halfhash_encode_f32_checked(const halfhash_encoder *encoder, const float *rows,
                                             size_t n_rows, size_t stride, uint8_t *codes,
                                             size_t *bad_row);

/* Search is by Hamming distance, over codes of n_bytes each that stand one after another. Equal
 * distances go to the lower index. A side may have up to INT32_MAX codes. */
typedef struct halfhash_hit {
    int32_t query;
    int32_t index; /* of a database code */
    int32_t distance;
} halfhash_hit;

/* The instruction set that searches with this mask. */
HALFHASH_API const char *halfhash_search_kernel(uint32_t cpu);

/* Writes k hits for each query, nearest first. Past the database's end, a hit has index -1 and
 * distance INT32_MAX. */
HALFHASH_API int halfhash_knn(const uint8_t *queries, size_t n_queries, const uint8_t *database,
                              size_t n_database, size_t n_bytes, size_t k, halfhash_hit *hits,
                              uint32_t cpu);

/* Finds every hit at a distance of `radius` or less, ordered by query and then nearest first.
 * *count is how many there are. If that is above `capacity`, the result is
 * HALFHASH_ERROR_CAPACITY: call again with more room. With no capacity, `hits` may be NULL. */
HALFHASH_API int halfhash_within(const uint8_t *queries, size_t n_queries, const uint8_t *database,
                                 size_t n_database, size_t n_bytes, uint32_t radius,
                                 halfhash_hit *hits, size_t capacity, size_t *count, uint32_t cpu);

/* What a match must pass. d1 and d2 are a query's nearest and second nearest distances. */
typedef struct halfhash_rules {
    uint32_t ratio_per_mille; /* 1000 * d1 < ratio_per_mille * d2; from 1 to 1000, or 0 for none */
    uint32_t max_distance;    /* d1 <= max_distance; UINT32_MAX for none */
    int mutual;               /* if not 0, the query is in turn its match's nearest */
} halfhash_rules;

/* Pairs each query with its nearest database code, and keeps the pairs that pass, in query order.
 * `hits` needs room for n_queries. NULL rules are {800, UINT32_MAX, 1}. A database of one code has
 * no second nearest, and passes the ratio test. */
HALFHASH_API int halfhash_match(const uint8_t *queries, size_t n_queries, const uint8_t *database,
                                size_t n_database, size_t n_bytes, const halfhash_rules *rules,
                                halfhash_hit *hits, size_t *count, uint32_t cpu);

#ifdef __cplusplus
}
#endif

#endif
