/* The decoder's kernels for AVX2. */
#include "../simd/avx2.h"
#include "kernels.h"

#if defined(CORE_X86) && !defined(HALFHASH_HALF_ONLY)

#define TARGET SIMD_AVX2
#define ISA(name) name##_avx2
#define VECTOR __m256i
#include "vector_body.h"
#undef TARGET
#undef ISA
#undef VECTOR

#endif
