/* Keypoint kernels for WebAssembly SIMD. */
#include "../simd/wasm.h"
#include "describe.h"

#ifdef CORE_WASM

#define TARGET
#define ISA(name) name##_wasm
#define VECTOR v128_t

#include "line_body.h"
#include "vector_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
