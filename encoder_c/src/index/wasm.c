/* Index kernels for WebAssembly SIMD. */
#include "../simd/wasm.h"
#include "vector.h"

#ifdef CORE_WASM

#define TARGET
#define ISA(name) name##_wasm
#define VECTOR v128_t
#define PACKS 0

#include "near_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
