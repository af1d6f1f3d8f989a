/* Search kernels for WebAssembly SIMD. */
#include "../simd/wasm.h"
#include "vector.h"

#ifdef CORE_WASM

#define TARGET
#define ISA(name) name##_wasm
#define VECTOR v128_t

/* Engines count the ones of a word in one instruction, where a vector takes several on x86. */
INLINE uint32_t search_distance_wasm(const uint8_t *a, const uint8_t *b, size_t n_bytes) {
    return search_distance_by_words(a, b, n_bytes);
}

#include "scan_body.h"

static void search_use_wasm(search_kernels *kernels) {
    kernels->instruction_set = "wasm-simd";
    kernels->scan_one = search_scan_one_wasm;
    kernels->scan_group = search_scan_group_wasm;
    kernels->two_nearest = search_two_nearest_wasm;
    kernels->min_group = SEARCH_GROUP * 3 / 4;
}

#undef TARGET
#undef ISA
#undef VECTOR
#endif
