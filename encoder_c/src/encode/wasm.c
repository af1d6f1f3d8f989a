/* HALF kernels for WebAssembly SIMD. */
#include "../simd/wasm.h"
#include "vector.h"

#ifdef CORE_WASM

#define TARGET
#define ISA(name) name##_wasm
#define VECTOR v128_t

#include "columns_body.h"
#include "swizzle_body.h"

static void encode_use_wasm(encode_kernels *kernels, uint32_t cpu, size_t n_features) {
    (void)cpu, (void)n_features;
    kernels->instruction_set = "wasm-simd";
    encode_use_swizzles_wasm(kernels);
#ifdef CORE_SMALL_WASM
    (void)encode_half_columns_wasm; /* It would take 15 KB. */
#else
    kernels->half_columns = encode_half_columns_wasm;
#endif
    kernels->column_bytes = sizeof(VECTOR);
    kernels->all_finite = encode_all_finite_wasm;
}

#undef TARGET
#undef ISA
#undef VECTOR
#endif
