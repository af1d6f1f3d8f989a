/* Index kernels for WebAssembly SIMD. */
#include "../simd/wasm.h"
#include "vector.h"

#ifdef CORE_SMALL_WASM

static uint32_t index_distance_wasm(const uint8_t *a, const uint8_t *b, size_t n_bytes) {
    return search_distance_by_words(a, b, n_bytes);
}

/* Of four codes of up to 7 vectors. The counts are added while they are still bytes, of at most 32
 * for each vector, since widening is slow on x86. */
INLINE v128_t index_four_distances_wasm(const uint8_t *codes, const uint8_t *query,
                                        size_t n_bytes) {
    v128_t ones[4], pairs[2];
    UNROLL for (size_t i = 0; i < 4; i++) { ones[i] = simd_splat_wasm(0); }
    for (size_t at = 0; at < n_bytes; at += 16) {
        UNROLL for (size_t i = 0; i < 4; i++) {
            ones[i] = simd_tally_ones_wasm(ones[i], wasm_v128_load(codes + i * n_bytes + at) ^
                                                        wasm_v128_load(query + at));
        }
    }
    UNROLL for (size_t i = 0; i < 2; i++) {
        pairs[i] = wasm_i8x16_add(simd_zip_wasm(ones[2 * i], ones[2 * i + 1], 4, false),
                                  simd_zip_wasm(ones[2 * i], ones[2 * i + 1], 4, true));
    }
    return simd_tally_to_u32_wasm(wasm_i8x16_add(wasm_i64x2_shuffle(pairs[0], pairs[1], 0, 2),
                                                 wasm_i64x2_shuffle(pairs[0], pairs[1], 1, 3)));
}

static size_t index_keep_near_wasm(const index_run *run, const uint8_t *query, uint32_t limit,
                                   uint32_t *keys) {
    const size_t n_bytes = run->list.n_bytes;
    const uint32_t end = (uint32_t)(run->to - run->origin);
    const v128_t limits = wasm_u32x4_splat(limit);
    const uint8_t *code = run->list.codes + run->from * n_bytes;
    uint32_t *next = keys, place = (uint32_t)(run->from - run->origin);
    const bool is_whole_vectors = n_bytes % 16 == 0 && n_bytes < 128;
    for (; is_whole_vectors && place + 4 <= end; place += 4, code += 4 * n_bytes) {
        const v128_t distances = index_four_distances_wasm(code, query, n_bytes);
        const uint32_t lanes = simd_lanes_below_wasm(distances, limits);
        if (!lanes)
            continue;
        const simd_words_wasm found = (simd_words_wasm)distances << (int)INDEX_PLACE_BITS |
                                      ((simd_words_wasm)wasm_i32x4_const(0, 1, 2, 3) + place);
        UNROLL for (size_t lane = 0; lane < 4; lane++) {
            *next = found[lane];
            next += lanes >> lane & 1;
        }
    }
    for (; place < end; place++, code += n_bytes) {
        const uint32_t distance = index_distance_wasm(query, code, n_bytes);
        *next = distance << INDEX_PLACE_BITS | place;
        next += distance < limit;
    }
    return (size_t)(next - keys);
}

static void index_use_wasm(index_kernels *kernels) {
    kernels->distance = index_distance_wasm;
    kernels->keep_near = index_keep_near_wasm;
}

#elif defined(CORE_WASM)

#define TARGET
#define ISA(name) name##_wasm
#define VECTOR v128_t
#define PACKS 0

#include "near_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
