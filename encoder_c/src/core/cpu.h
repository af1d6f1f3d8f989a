/* Which vector instructions this build can use. Each module lists its own kernels for them. */
#ifndef HALFHASH_CORE_CPU_H
#define HALFHASH_CORE_CPU_H

#include "base.h"

/* Vector kernels need GNU target attributes and little-endian lanes. */
#if defined(CORE_GNU) && !defined(HALFHASH_PORTABLE) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
#if defined(__x86_64__) && !defined(__arm64ec__) /* which is Arm code that claims to be x86 */
#define CORE_X86
#elif defined(__ARM_NEON)
#define CORE_NEON
#elif defined(__ARM_FEATURE_MVE) && __ARM_FEATURE_MVE
#define CORE_HELIUM
#elif defined(__wasm_simd128__)
#define CORE_WASM
#elif defined(__ARM_FEATURE_SIMD32)
#define CORE_ARM_DSP /* as on Cortex-M4. It uses ordinary registers, and counts as scalar. */
#endif
#endif

/* An engine with no SIMD refuses such a module whole, so a small one needs no portable kernels. It
 * also has fewer copies of each loop. */
#if defined(CORE_WASM) && defined(HALFHASH_SMALL)
#define CORE_SMALL_WASM
#define CORE_ASSURED_CPU HALFHASH_CPU_WASM_SIMD
#else
#define CORE_ASSURED_CPU 0
#endif

#if defined(CORE_X86) || defined(CORE_NEON) || defined(CORE_HELIUM) || defined(CORE_WASM)
#define CORE_ALIGNMENT 64
#define CORE_ALIGNED __attribute__((aligned(CORE_ALIGNMENT)))
#else
#define CORE_ALIGNMENT 8
#define CORE_ALIGNED
#endif

#endif
