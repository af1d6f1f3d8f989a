/* The decoder's kernels for AVX-512. */
#include "../simd/avx512.h"
#include "kernels.h"

#if defined(CORE_X86) && !defined(HALFHASH_HALF_ONLY)

#define TARGET SIMD_AVX512
#define ISA(name) name##_avx512
#define VECTOR __m512i
#include "vector_body.h"
#undef TARGET
#undef ISA
#undef VECTOR

#endif
