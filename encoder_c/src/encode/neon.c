/* Encoding kernels for NEON, on AArch64 and ARMv7. */
#include "../simd/neon.h"
#include "vector.h"

#ifdef CORE_NEON

#define TARGET
#define ISA(name) name##_neon
#define VECTOR uint8x16_t

#include "columns_body.h"
#include "narrow_body.h"

/* Each group of 16 bits has a vector of left places and a vector of right ones. */
static void encode_prepare_shuffles_neon(const halfhash_encoder *encoder, uint8_t *table) {
    for (size_t first = 0; first < core_round_up(encoder->n_bits, 64); first += 16)
        for (size_t i = 0; i < 32; i++)
            *table++ = (uint8_t)encode_place_in_chunks(
                encode_tested_feature(encoder, first + i % 16, i / 16), encoder->n_features);
}

INLINE int8x16_t encode_gather_neon(const uint8x16_t *chunks, size_t n_chunks, uint8x16_t places) {
    uint8x16_t found = places;
    UNROLL for (size_t c = 0; c < n_chunks; c += SIMD_WINDOW_CHUNKS) {
        found =
            simd_look_up_neon(found, chunks + c, vsubq_u8(places, vdupq_n_u8((uint8_t)(16 * c))));
    }
    return (int8x16_t)found;
}

INLINE void encode_shuffle_rows_neon(const halfhash_encoder *encoder, const encode_batch *batch,
                                     size_t n_chunks) {
    const size_t n_features = encoder->n_features, n_bytes = encoder->n_bytes;
    const uint8x16_t flip = simd_splat_neon(encode_sign_flip(batch->type));
    const uint8x16_t bit_values = (uint8x16_t)vdupq_n_u64(0x8040201008040201);
    for (size_t i = 0; i < batch->n_rows; i++) {
        const uint8_t *row = batch->rows + i * batch->stride, *table = encoder->shuffles;
        uint8_t *code = batch->codes + i * n_bytes;
        uint8x16_t chunks[HALFHASH_MAX_SHUFFLED / 16];
        UNROLL for (size_t c = 0; c < n_chunks; c++) {
            chunks[c] = veorq_u8(vld1q_u8(row + encode_chunk_start(c, n_features)), flip);
        }
        for (size_t byte = 0; byte < n_bytes; byte += 8) {
            uint8x16_t bits[4];
            UNROLL for (size_t g = 0; g < 4; g++, table += 32) {
                const int8x16_t left = encode_gather_neon(chunks, n_chunks, vld1q_u8(table));
                const int8x16_t right = encode_gather_neon(chunks, n_chunks, vld1q_u8(table + 16));
                bits[g] = vandq_u8(vcgtq_s8(left, right), bit_values);
            }
            const uint8x16_t nibbles =
                simd_add_neighbours_neon(simd_add_neighbours_neon(bits[0], bits[1]),
                                         simd_add_neighbours_neon(bits[2], bits[3]));
            const uint8x8_t packed = vget_low_u8(simd_add_neighbours_neon(nibbles, nibbles));
            if (byte + 8 <= n_bytes)
                vst1_u8(code + byte, packed);
            else
                simd_copy_short(code + byte, &packed, n_bytes % 8);
        }
    }
}

static void encode_half_shuffle_neon(const halfhash_encoder *encoder, const encode_batch *batch) {
    if (encoder->n_features <= 64)
        encode_shuffle_rows_neon(encoder, batch, 4);
    else if (encoder->n_features <= 128)
        encode_shuffle_rows_neon(encoder, batch, 8);
    else
        encode_shuffle_rows_neon(encoder, batch, 16);
}

#ifndef HALFHASH_HALF_ONLY

INLINE int32x4_t encode_load_integers_neon(const uint8_t *p, encode_type type) {
    if (type == ENCODE_I16)
        return vmovl_s16((int16x4_t)vld1_u8(p));
    const uint8x8_t bytes = (uint8x8_t)vdup_n_u32(core_u32_at(p, 0));
    return vmovl_s16(
        vget_low_s16(type == ENCODE_U8 ? (int16x8_t)vmovl_u8(bytes) : vmovl_s8((int8x8_t)bytes)));
}

#ifdef __aarch64__
enum { ENCODE_NEON_PANEL = 4 }; /* of 32 registers */
#else
enum { ENCODE_NEON_PANEL = 2 }; /* of 16 */
#endif

#define FLOATS float32x4_t
#define ENCODE_PANEL_VECTORS ENCODE_NEON_PANEL
#define ENCODE_TILE_ROWS 6
#include "panels_body.h"

#define DOT(name) name##_neon
#define ENCODE_DOT_TARGET
#define ENCODE_DOT_VECTORS ENCODE_NEON_PANEL
#define ENCODE_DOT_ROWS 4
#include "dot_body.h"

#ifdef __aarch64__
#define DOT(name) name##_sdot
#define ENCODE_DOT_TARGET SIMD_SDOT
#define ENCODE_DOT_VECTORS 4
#define ENCODE_DOT_ROWS 6
#include "dot_body.h"
#endif

#endif

static void encode_use_neon(encode_kernels *kernels, uint32_t cpu, size_t n_features) {
    (void)cpu;
    kernels->instruction_set = "neon";
    kernels->half_shuffle = encode_half_shuffle_neon;
    kernels->prepare_shuffles = encode_prepare_shuffles_neon;
    kernels->min_shuffled = 16;
    kernels->shuffle_window = HALFHASH_MAX_SHUFFLED;
    kernels->shuffles_beat_columns = false;
    kernels->half_columns = encode_half_columns_neon;
    kernels->column_bytes = sizeof(VECTOR);
    kernels->all_finite = encode_all_finite_neon;
    if (n_features >= sizeof(VECTOR))
        kernels->narrow = encode_narrow_neon;
#ifndef HALFHASH_HALF_ONLY
    encode_use_panels_neon(kernels);
    encode_use_dot_neon(kernels, false);
#ifdef __aarch64__
    if (cpu & HALFHASH_CPU_NEON_DOT)
        encode_use_dot_sdot(kernels, true);
#endif
#endif
}

#undef TARGET
#undef ISA
#undef VECTOR
#endif
