/* The decoder's kernels for NEON. */
#include "../simd/neon.h"
#include "kernels.h"

#if defined(CORE_NEON) && !defined(HALFHASH_HALF_ONLY)

#define TARGET
#define ISA(name) name##_neon
#define VECTOR uint8x16_t
#include "vector_body.h"
#undef TARGET
#undef ISA
#undef VECTOR

#endif
