/* Keypoint kernels for NEON. */
#include "../simd/neon.h"
#include "describe.h"

#ifdef CORE_NEON

#define TARGET
#define ISA(name) name##_neon
#define VECTOR uint8x16_t

#include "vector_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
