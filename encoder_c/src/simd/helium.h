/* Helium, the vector extension of Cortex-M55 and M85. Its kernels call the intrinsics directly. */
#ifndef HALFHASH_SIMD_HELIUM_H
#define HALFHASH_SIMD_HELIUM_H

#include "common.h"

#ifdef CORE_HELIUM
#include <arm_mve.h>

#endif

#endif
