/* Encoding kernels for AVX-512. Those that need a later subset run only where it is present. */
#include "../simd/avx512.h"
#include "vector.h"

#ifdef CORE_X86

#define TARGET SIMD_AVX512
#define ISA(name) name##_avx512
#define VECTOR __m512i

#include "columns_body.h"
#include "narrow_body.h"

/* Each group of 64 bits has a vector of left features and a vector of right ones. */
static void encode_prepare_shuffles_avx512(const halfhash_encoder *encoder, uint8_t *table) {
    for (size_t first = 0; first < encoder->n_bits; first += 64)
        for (size_t i = 0; i < 128; i++)
            *table++ = (uint8_t)encode_tested_feature(encoder, first + i % 64, i / 64);
}

INLINE uint64_t encode_low_bits(size_t count) { return count < 64 ? (1ULL << count) - 1 : ~0ULL; }

SIMD_AVX512_VBMI INLINE __m512i encode_gather_avx512(const __m512i *row, size_t n_vectors,
                                                     __m512i features) {
    if (n_vectors == 1)
        return _mm512_permutexvar_epi8(features, row[0]);
    const __m512i low = _mm512_permutex2var_epi8(row[0], features, row[1]);
    if (n_vectors == 2)
        return low;
    const __m512i high = n_vectors == 3 ? _mm512_permutexvar_epi8(features, row[2])
                                        : _mm512_permutex2var_epi8(row[2], features, row[3]);
    return _mm512_mask_blend_epi8(_mm512_movepi8_mask(features), low, high);
}

SIMD_AVX512_VBMI INLINE uint64_t encode_test_group_avx512(const __m512i *row, size_t n_vectors,
                                                          const uint8_t *table) {
    return _mm512_cmpgt_epi8_mask(
        encode_gather_avx512(row, n_vectors, simd_load_avx512(table)),
        encode_gather_avx512(row, n_vectors, simd_load_avx512(table + 64)));
}

SIMD_AVX512_VBMI INLINE void encode_shuffle_rows_avx512(const halfhash_encoder *encoder,
                                                        const encode_batch *batch,
                                                        size_t n_vectors) {
    const size_t n_bytes = encoder->n_bytes, n_rows = batch->n_rows, stride = batch->stride;
    const __mmask64 last_features = encode_low_bits(encoder->n_features - 64 * (n_vectors - 1));
    const __m512i flip = simd_splat_avx512(encode_sign_flip(batch->type));
    const uint8_t *rows = batch->rows, *table = encoder->shuffles;
    uint8_t *code = batch->codes;
    for (size_t i = 0; i < n_rows; i++, code += n_bytes) {
        __m512i row_i8x64[4];
        UNROLL for (size_t v = 0; v < n_vectors; v++) {
            const __mmask64 inside = v + 1 < n_vectors ? ~0ULL : last_features;
            row_i8x64[v] = simd_bit_xor_avx512(
                _mm512_maskz_loadu_epi8(inside, rows + i * stride + 64 * v), flip);
        }
        size_t byte = 0;
        for (; byte + 8 <= n_bytes; byte += 8) {
            const uint64_t bits = encode_test_group_avx512(row_i8x64, n_vectors, table + 16 * byte);
            __builtin_memcpy(code + byte, &bits, 8);
        }
        if (byte < n_bytes) {
            const uint64_t bits = encode_test_group_avx512(row_i8x64, n_vectors, table + 16 * byte);
            _mm_mask_storeu_epi8(code + byte, (__mmask16)encode_low_bits(n_bytes % 8),
                                 _mm_cvtsi64_si128((long long)bits));
        }
    }
}

SIMD_AVX512_VBMI static void encode_half_shuffle_avx512(const halfhash_encoder *encoder,
                                                        const encode_batch *batch) {
    if (encoder->n_features <= 64)
        encode_shuffle_rows_avx512(encoder, batch, 1);
    else if (encoder->n_features <= 128)
        encode_shuffle_rows_avx512(encoder, batch, 2);
    else if (encoder->n_features <= 192)
        encode_shuffle_rows_avx512(encoder, batch, 3);
    else
        encode_shuffle_rows_avx512(encoder, batch, 4);
}

#ifndef HALFHASH_HALF_ONLY

TARGET INLINE __m512i encode_load_integers_avx512(const uint8_t *p, encode_type type) {
    if (type == ENCODE_I16)
        return _mm512_cvtepi16_epi32(_mm256_loadu_si256((const __m256i_u *)p));
    const __m128i bytes = _mm_loadu_si128((const __m128i_u *)p);
    return type == ENCODE_U8 ? _mm512_cvtepu8_epi32(bytes) : _mm512_cvtepi8_epi32(bytes);
}

#define FLOATS __m512
#define ENCODE_PANEL_VECTORS 4
#define ENCODE_TILE_ROWS 6
#include "panels_body.h"

#define DOT(name) name##_avx512
#define ENCODE_DOT_TARGET SIMD_AVX512_VNNI
#define ENCODE_DOT_VECTORS 4
#define ENCODE_DOT_ROWS 6
#include "dot_body.h"

#endif

static void encode_use_avx512(encode_kernels *kernels, uint32_t cpu, size_t n_features) {
    kernels->instruction_set = "avx512";
    /* A larger tile crowds the rows out of the L1 cache, and AVX2's, of half the size, wins. */
    if (n_features * sizeof(VECTOR) <= ENCODE_TILE_BYTES / 2) {
        kernels->half_columns = encode_half_columns_avx512;
        kernels->column_bytes = sizeof(VECTOR);
    }
    kernels->all_finite = encode_all_finite_avx512;
    if (n_features >= sizeof(VECTOR))
        kernels->narrow = encode_narrow_avx512;
    if (cpu & HALFHASH_CPU_AVX512_VBMI) {
        kernels->half_shuffle = encode_half_shuffle_avx512;
        kernels->prepare_shuffles = encode_prepare_shuffles_avx512;
        kernels->min_shuffled = 1;
        kernels->shuffle_window = HALFHASH_MAX_SHUFFLED;
        kernels->shuffles_beat_columns = true;
    }
#ifndef HALFHASH_HALF_ONLY
    encode_use_panels_avx512(kernels);
    if (cpu & HALFHASH_CPU_AVX512_VNNI)
        encode_use_dot_avx512(kernels, false);
#endif
}

#undef TARGET
#undef ISA
#undef VECTOR
#endif
