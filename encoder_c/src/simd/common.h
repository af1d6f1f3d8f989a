/* What vector kernels share. They may use GNU extensions.
 *
 * Each other header here holds one instruction set's target attributes and primitives, named
 * simd_OPERATION_SET. It is empty in a build for another CPU, so include it outside any #if.
 *
 * A module's *_body.h files hold algorithms that are written once for every instruction set. The
 * module's file for a set defines three macros, includes the bodies, and undefines the macros:
 *   TARGET      the target attribute
 *   ISA(name)   adds the set's suffix to a name
 *   VECTOR      the register type
 * A body's first comment lists the primitives that it needs, without prefix or suffix. */
#ifndef HALFHASH_SIMD_COMMON_H
#define HALFHASH_SIMD_COMMON_H

#include "../core/bytes.h"
#include "../core/cpu.h"

#ifdef CORE_GNU

/* Callers pass constants, and get a copy of the function made for them. */
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")
/* For a loop whose body is long enough to hide its counting. */
#ifdef CORE_SMALL_WASM
#define SIMD_UNROLL_UNLESS_SMALL
#else
#define SIMD_UNROLL_UNLESS_SMALL UNROLL
#endif

/* An address past a buffer's end is harmless here, but C forbids forming it as a pointer. */
INLINE void simd_prefetch(const uint8_t *base, size_t offset) {
    __builtin_prefetch((const void *)((uintptr_t)base + offset));
}

INLINE uint32_t simd_load_u32(const uint8_t *p) {
    uint32_t word;
    __builtin_memcpy(&word, p, sizeof word);
    return word;
}

/* Copies up to 16 bytes, without a call to memcpy. */
INLINE void simd_copy_short(uint8_t *to, const void *source, size_t count) {
    const uint8_t *from = (const uint8_t *)source;
    if (count == 16) {
        __builtin_memcpy(to, from, 16);
    } else if (count >= 8) {
        __builtin_memcpy(to, from, 8);
        __builtin_memcpy(to + count - 8, from + count - 8, 8);
    } else if (count >= 4) {
        __builtin_memcpy(to, from, 4);
        __builtin_memcpy(to + count - 4, from + count - 4, 4);
    } else {
        to[0] = from[0];
        to[count / 2] = from[count / 2];
        to[count - 1] = from[count - 1];
    }
}

#endif

#endif
