/* The x86 intrinsics, whatever the compiler was told that the CPU has. */
#ifndef HALFHASH_SIMD_X86_H
#define HALFHASH_SIMD_X86_H

#include "common.h"

#ifdef CORE_X86
#include <immintrin.h>

/* For the MSVC target, Clang's immintrin.h skips the sets that the command line does not name.
 * Each group needs the one before it. */
#ifdef _MSC_VER
#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#include <avx512fintrin.h>
#include <fmaintrin.h>

#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vlintrin.h>

#include <avx512vbmiintrin.h>
#include <avx512vlbwintrin.h>
#include <avx512vldqintrin.h>
#include <avx512vnniintrin.h>
#include <avx512vpopcntdqintrin.h>
#if __clang_major__ >= 13
#include <avxvnniintrin.h>
#endif
#endif
#endif

#endif
