/* Index kernels for NEON. */
#include "../simd/neon.h"
#include "vector.h"

#ifdef CORE_NEON

#define TARGET
#define ISA(name) name##_neon
#define VECTOR uint8x16_t
#define PACKS 0

#include "near_body.h"

#undef TARGET
#undef ISA
#undef VECTOR
#endif
