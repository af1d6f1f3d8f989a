/* Index kernels for AVX2. */
#include "../simd/avx2.h"
#include "vector.h"

#ifdef CORE_X86

#define TARGET SIMD_AVX2
#define ISA(name) name##_avx2
#define VECTOR __m256i
#define PACKS 0

#include "near_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
