/* Keypoint kernels for AVX-512. */
#include "../simd/avx512.h"
#include "describe.h"

#ifdef CORE_X86

#define TARGET SIMD_AVX512
#define ISA(name) name##_avx512
#define VECTOR __m512i

#include "line_body.h"
#include "vector_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
