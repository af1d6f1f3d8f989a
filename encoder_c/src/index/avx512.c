/* Index kernels for AVX-512 with VPOPCNTDQ. */
#include "../simd/avx512.h"
#include "vector.h"

#ifdef CORE_X86

#define TARGET SIMD_AVX512_VPOPCNTDQ
#define ISA(name) name##_avx512
#define VECTOR __m512i
#define PACKS 1

#include "near_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
