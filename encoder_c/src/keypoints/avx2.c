/* Keypoint kernels for AVX2. */
#include "../simd/avx2.h"
#include "describe.h"

#ifdef CORE_X86

#define TARGET SIMD_AVX2
#define ISA(name) name##_avx2
#define VECTOR __m256i

#include "line_body.h"
#include "vector_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
