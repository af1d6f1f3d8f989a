/* The decoder's kernels for WebAssembly SIMD. */
#include "../simd/wasm.h"
#include "kernels.h"

#if defined(CORE_WASM) && !defined(HALFHASH_HALF_ONLY)

#define TARGET
#define ISA(name) name##_wasm
#define VECTOR v128_t
#include "vector_body.h"
#undef TARGET
#undef ISA
#undef VECTOR

#endif
